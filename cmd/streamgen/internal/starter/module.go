package starter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	streamgen = "github.com/streamgen/streamgen"
	tool      = streamgen + "/cmd/streamgen"
)

// A module is the one that a folder is in, or will be.
type module struct {
	dir    string
	stdout io.Writer
}

// prepare makes the folder part of a module that has streamgen as a tool.
func (m module) prepare(name string) error {
	path, err := m.run("env", "GOMOD")
	if err != nil {
		return err
	}
	if path == os.DevNull {
		if err := m.change("mod", "init", "example.com/"+name); err != nil {
			return err
		}
	}
	text, err := m.run("mod", "edit", "-json")
	if err != nil {
		return err
	}
	type entry struct{ Path string }
	var mod struct{ Require, Tool []entry }
	if err := json.Unmarshal([]byte(text), &mod); err != nil {
		return fmt.Errorf("reading go.mod: %w", err)
	}
	if slices.Contains(mod.Tool, entry{Path: tool}) {
		if _, err := m.run("list", "-deps", tool); err == nil { // else an earlier init may have lost the network half way
			return nil
		}
	}
	if !slices.ContainsFunc(mod.Require, func(e entry) bool { return e.Path == streamgen }) {
		if err := m.require(); err != nil {
			return err
		}
	}
	if err := m.change("mod", "edit", "-tool", tool); err != nil {
		return err
	}
	// This records the tool's dependencies. go get would also ask the proxy about streamgen, which may be published nowhere.
	return m.change("list", "-mod=mod", "-deps", tool)
}

// require makes the module depend on this program's version, or on the checkout that it was built from.
func (m module) require() error {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // only a module that was downloaded has a sum
		return m.change("mod", "edit", "-require", streamgen+"@"+info.Main.Version)
	}
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(file, "..", "..", "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil || !filepath.IsAbs(root) {
		return errors.New("this streamgen was built from a checkout that it cannot find, so it cannot tell go.mod where its runtime is\n" +
			"  in the checkout, run: go run ./cmd/streamgen init DIR")
	}
	return m.change("mod", "edit", "-require", streamgen+"@v0.0.0", "-replace", streamgen+"="+root)
}

// change runs a go command that changes go.mod, and tells the user so.
func (m module) change(args ...string) error {
	_, _ = fmt.Fprintln(m.stdout, "go", strings.Join(args, " "))
	_, err := m.run(args...)
	return err
}

func (m module) run(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = m.dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off") // a workspace forbids -mod=mod
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
