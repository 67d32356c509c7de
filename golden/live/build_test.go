package live

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/streamgen/streamgen/gen"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var (
	module   string   // takes streamgen from this checkout
	binaries sync.Map // from a spec's text to the function that builds it once
)

func TestMain(m *testing.M) {
	module = must(os.MkdirTemp("", "live"))
	defer os.RemoveAll(module)
	const path = "github.com/streamgen/streamgen"
	mod := strings.Replace(string(must(os.ReadFile("../../go.mod"))), "module "+path, "module jobs", 1)
	mod += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", path, must(filepath.Abs("../..")))
	check(os.WriteFile(filepath.Join(module, "go.mod"), []byte(mod), 0o666))
	check(os.WriteFile(filepath.Join(module, "go.sum"), must(os.ReadFile("../../go.sum")), 0o666))
	m.Run()
}

// build returns the binary of a spec in testdata, after edits: old and new text in turn.
func build(t testing.TB, name string, edits ...string) string {
	t.Helper()
	spec := strings.NewReplacer(edits...).Replace(string(must(os.ReadFile("testdata/" + name + ".yaml"))))
	once, _ := binaries.LoadOrStore(spec, sync.OnceValues(func() (string, error) { return compile(spec) }))
	binary, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func compile(spec string) (string, error) {
	dir := filepath.Join(module, fmt.Sprintf("job%.6x", sha256.Sum256([]byte(spec))))
	check(os.Mkdir(dir, 0o777))
	check(os.WriteFile(filepath.Join(dir, "job.yaml"), []byte(spec), 0o666))
	check(os.WriteFile(filepath.Join(dir, "types.go"), must(os.ReadFile("testdata/types.go")), 0o666))
	result, err := gen.Generate(dir)
	if err != nil {
		return "", err
	}
	check(result.Write())
	command := exec.Command("go", "build", "-ldflags=-w", "-o", "job")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return filepath.Join(dir, "job"), nil
}
