package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const module = "github.com/streamgen/streamgen"

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"streamgen": main}) }

// goCommand runs go in the checkout and returns its output.
func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = checkout(t), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v", strings.Join(args, " "), err)
	}
	return string(out)
}

func checkout(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// goEnv returns the go settings that a script, which has no home folder, would otherwise lose.
func goEnv(t *testing.T) map[string]string {
	t.Helper()
	env := map[string]string{"GOPROXY": "off", "GOSUMDB": "off", "GOTOOLCHAIN": "local"}
	if err := json.Unmarshal([]byte(goCommand(t, "env", "-json", "GOCACHE", "GOMODCACHE", "CGO_ENABLED")), &env); err != nil {
		t.Fatal(err)
	}
	return env
}

// runScripts runs scripts with env. $EXAMPLE is the folder of the order_stats example.
func runScripts(t *testing.T, dir string, env map[string]string, setup func(work string) error) {
	t.Helper()
	env["EXAMPLE"] = filepath.Join(checkout(t), "examples", "order_stats")
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Setup: func(e *testscript.Env) error {
			for name, value := range env {
				e.Setenv(name, value)
			}
			e.Values["dev"] = &devSession{}
			return setup(e.WorkDir)
		},
	})
}

// TestCommands runs each script in a module that uses the checkout.
func TestCommands(t *testing.T) {
	root := checkout(t)
	env := goEnv(t)
	env["GOFLAGS"] = "-mod=mod"
	runScripts(t, "testdata/commands", env, func(work string) error {
		sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(work, "go.sum"), sums, 0o600); err != nil {
			return err
		}
		mod := "module shop\n\ngo 1.26.0\n\nrequire " + module + " v0.0.0\n\nreplace " + module + " => " + root + "\n"
		return os.WriteFile(filepath.Join(work, "go.mod"), []byte(mod), 0o600)
	})
}
