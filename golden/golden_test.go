package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/streamgen/streamgen/gen"
)

var update = flag.Bool("update", false, "rewrite generated code and expected diagnostics")

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newModule returns an empty module that takes streamgen from this checkout.
func newModule(t *testing.T) string {
	dir, root := t.TempDir(), must(filepath.Abs(".."))
	const path = "github.com/streamgen/streamgen"
	mod := strings.Replace(string(must(os.ReadFile("../go.mod"))), "module "+path, "module cases", 1)
	mod += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", path, root)
	check(os.WriteFile(filepath.Join(dir, "go.mod"), []byte(mod), 0o666))
	check(os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("../go.sum")), 0o666))
	return dir
}

func TestGeneratedCode(t *testing.T) {
	for _, spec := range append(must(filepath.Glob("jobs/*/job.yaml")), must(filepath.Glob("../examples/*/job.yaml"))...) {
		t.Run(filepath.Base(filepath.Dir(spec)), func(t *testing.T) {
			t.Parallel()
			result, err := gen.Generate(filepath.Dir(spec))
			if err != nil {
				t.Fatal(err)
			}
			if *update {
				check(result.Write())
			}
			want, _ := os.ReadFile(result.File)
			if diff := cmp.Diff(string(want), string(result.Code)); diff != "" {
				t.Errorf("%s is stale; run go test ./golden -update (-committed +generated):\n%s", result.File, diff)
			}
		})
	}
}

// Each archive holds a job and, last, what generating it must say.
func TestMistakes(t *testing.T) {
	module := newModule(t)
	for _, path := range must(filepath.Glob("testdata/mistakes/*.txtar")) {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, dir := must(txtar.ParseFile(path)), filepath.Join(module, name)
			check(os.CopyFS(dir, must(txtar.FS(archive))))
			_, err := gen.Generate(dir)
			if err == nil {
				t.Fatal("the job was accepted")
			}
			got := strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "") + "\n"
			want := &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				check(os.WriteFile(path, txtar.Format(archive), 0o666))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("diagnostics (-want +got):\n%s", diff)
			}
		})
	}
}
