package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/golden/internal/rows"
)

// buildCases generates each case as a package of one binary, since linking takes most of a build's time.
// The binary's first argument names the case.
func buildCases(t *testing.T, module string, cases []os.DirEntry) string {
	var imports, jobs strings.Builder
	for _, c := range cases {
		dir := filepath.Join(module, c.Name())
		check(os.CopyFS(dir, os.DirFS(filepath.Join("testdata/conformance", c.Name()))))
		types := filepath.Join(dir, "types.go")
		check(os.WriteFile(types, bytes.Replace(must(os.ReadFile(types)), []byte("package main"), []byte("package "+c.Name()), 1), 0o666))
		result, err := gen.Generate(dir)
		if err != nil {
			t.Fatal(err)
		}
		check(result.Write())
		fmt.Fprintf(&imports, "import %q\n", "cases/"+c.Name())
		fmt.Fprintf(&jobs, "case %q: %[1]s.%s().Main()\n", c.Name(), result.Constructor)
	}
	main := fmt.Sprintf("package main\nimport \"os\"\n%sfunc main() {\nos.Args = os.Args[1:]\nswitch os.Args[0] {\n%s}\n}\n", &imports, &jobs)
	check(os.WriteFile(filepath.Join(module, "main.go"), []byte(main), 0o666))
	execute(t, module, "go", "vet", "./...")
	execute(t, module, "go", "build", "-buildvcs=false", "-o", "cases.exe", ".")
	return filepath.Join(module, "cases.exe")
}

func execute(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	module, cases := newModule(t), must(os.ReadDir("testdata/conformance"))
	binary := buildCases(t, module, cases)
	for _, c := range cases {
		dir := filepath.Join(module, c.Name())
		var info struct {
			Args []string
			Keys map[string][]string // in an updating output, only the last row of each key counts
		}
		check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "case.json"))), &info))
		for _, parallelism := range []string{"1", "4"} {
			t.Run(c.Name()+"/"+parallelism, func(t *testing.T) {
				execute(t, dir, binary, append([]string{c.Name(), "run", "--parallelism", parallelism}, info.Args...)...)
				for _, path := range must(filepath.Glob(filepath.Join(dir, "*", "*.jsonl"))) {
					name := filepath.Base(path)
					if filepath.Base(filepath.Dir(path)) == "in" {
						continue
					}
					want, _ := os.ReadFile(filepath.Join(dir, "want", name))
					got, _ := os.ReadFile(filepath.Join(dir, "out", name))
					if diff := rows.Diff(want, got, info.Keys[name]...); diff != "" {
						t.Fatalf("%s (-Flink +got):\n%s", name, diff)
					}
				}
			})
		}
	}
}
