package golden

import (
	"bytes"
	"context"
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

const casesDir = "testdata/conformance"

// A conformanceCase is a job with its input, and the rows that Flink gives for it.
type conformanceCase struct {
	name, dir string
	Args      []string
	Keys      map[string][]string // in an updating output, only the last row of each key counts
}

// copyCase makes a package in module of the case in a folder.
func copyCase(module, from, name string) conformanceCase {
	c := conformanceCase{name: name, dir: filepath.Join(module, name)}
	check(os.CopyFS(c.dir, os.DirFS(from)))
	check(os.WriteFile(c.path("types.go"), bytes.Replace(c.read("types.go"), []byte("package main"), []byte("package "+name), 1), 0o666))
	check(json.Unmarshal(c.read("case.json"), &c))
	return c
}

func (c conformanceCase) path(name string) string { return filepath.Join(c.dir, name) }
func (c conformanceCase) read(name string) []byte { return must(os.ReadFile(c.path(name))) }

// expect compares an output with the file of that name in want, which is missing if it would be empty.
func (c conformanceCase) expect(t *testing.T, name string, got []byte) {
	t.Helper()
	want, _ := os.ReadFile(c.path("want/" + name))
	if diff := rows.Diff(want, got, c.Keys[name]...); diff != "" {
		t.Errorf("%s (-Flink +got):\n%s", name, diff)
	}
}

// buildCases generates each case as a package of one binary, since linking takes most of a build's time.
// The binary's first argument names the case.
func buildCases(t *testing.T, module string, cases []conformanceCase) string {
	var imports, jobs strings.Builder
	for _, c := range cases {
		result, err := gen.Generate(c.dir)
		if err != nil {
			t.Fatal(err)
		}
		check(result.Write())
		fmt.Fprintf(&imports, "import %q\n", "cases/"+c.name)
		fmt.Fprintf(&jobs, "case %q: %[1]s.%s().Main()\n", c.name, result.Constructor)
	}
	main := fmt.Sprintf("package main\nimport \"os\"\n%sfunc main() {\nos.Args = os.Args[1:]\nswitch os.Args[0] {\n%s}\n}\n", &imports, &jobs)
	check(os.WriteFile(filepath.Join(module, "main.go"), []byte(main), 0o666))
	execute(t, module, "go", "build", "-buildvcs=false", "-o", "cases.exe", ".")
	return filepath.Join(module, "cases.exe")
}

func command(ctx context.Context, t *testing.T, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+t.TempDir())
	return cmd
}

func execute(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := command(t.Context(), t, dir, name, args...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	module := newModule(t)
	var cases []conformanceCase
	for _, from := range must(filepath.Glob(casesDir + "/*")) {
		cases = append(cases, copyCase(module, from, filepath.Base(from)))
	}
	binary := buildCases(t, module, cases)
	execute(t, module, "go", "vet", "./...")
	for _, c := range cases {
		for _, parallelism := range []string{"1", "4"} {
			t.Run(c.name+"/"+parallelism, func(t *testing.T) {
				execute(t, c.dir, binary, append([]string{c.name, "run", "--parallelism", parallelism}, c.Args...)...)
				for _, path := range must(filepath.Glob(c.path("*/*.jsonl"))) {
					if name := filepath.Base(path); filepath.Base(filepath.Dir(path)) != "in" {
						got, _ := os.ReadFile(c.path("out/" + name))
						c.expect(t, name, got)
					}
				}
			})
		}
	}
}
