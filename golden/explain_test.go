package golden

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/gen"
)

func TestExplain(t *testing.T) {
	for _, spec := range must(filepath.Glob("jobs/*/job.yaml")) {
		name := filepath.Base(filepath.Dir(spec))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := gen.Generate(filepath.Dir(spec))
			if err != nil {
				t.Fatal(err)
			}
			path, got := filepath.Join("testdata", "explain", name+".txt"), result.Explain()
			if *update {
				check(os.WriteFile(path, []byte(got), 0o666))
			}
			want, _ := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s is stale; run go test ./golden -update (-committed +explained):\n%s", path, diff)
			}
		})
	}
}
