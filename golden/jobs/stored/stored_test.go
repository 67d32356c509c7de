package stored

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// enter makes a copy of a fixture the current folder.
func enter(t *testing.T, fixture string) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS(fixture)))
	t.Chdir(dir)
}

func fixtures() []string {
	return must(filepath.Glob(filepath.Join(must(filepath.Abs("testdata")), "v*")))
}

func undisturbed(t *testing.T) map[string][]string {
	t.Chdir(t.TempDir())
	w, j := newWorld(1, whole)
	results := finish(t, w, j, 1)
	if len(results) < len(j.Graph.Sinks) {
		t.Fatalf("only %d of %d sinks have rows", len(results), len(j.Graph.Sinks))
	}
	return results
}

func TestEveryFixtureGoesOn(t *testing.T) {
	all, want := fixtures(), undisturbed(t)
	for _, fixture := range all {
		for parallelism, set := range map[int][]string{1: nil, 3: nil, 2: {"state.memory=1B"}} {
			t.Run(fmt.Sprint(filepath.Base(fixture), "/", parallelism), func(t *testing.T) {
				enter(t, fixture)
				w, j := resume(uint64(parallelism), set...)
				if diff := cmp.Diff(want, finish(t, w, j, parallelism)); diff != "" {
					t.Errorf("results (-undisturbed +restored):\n%s", diff)
				}
			})
		}
	}
}
