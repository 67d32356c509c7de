package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"edit": edit, "status": status, "empty": empty, "dev": devUntil,
}

// edit FILE OLD NEW replaces text that must be there.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// status N PROGRAM ARGS... expects a program to fail with that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// empty DIR expects a folder to hold nothing.
func empty(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	if len(entries) > 0 {
		ts.Fatalf("%s holds %v", args[0], entries)
	}
}

// dev DIR PATTERN... runs streamgen dev until it has printed a row for each pattern, then interrupts it and expects success.
func devUntil(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "streamgen", "dev", ts.MkAbs(args[0]))
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOSUMDB", "GOCOVERDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	cmd.Stderr = ts.Stderr()
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	rows, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	awaited := slices.Clone(args[1:])
	for lines := bufio.NewScanner(rows); lines.Scan(); {
		awaited = slices.DeleteFunc(awaited, func(pattern string) bool { return regexp.MustCompile(pattern).Match(lines.Bytes()) })
		if len(awaited) == 0 {
			cancel()
		}
	}
	if err := cmd.Wait(); !cmd.ProcessState.Success() || len(awaited) > 0 {
		ts.Fatalf("dev ended with %v, having printed nothing like %q", err, awaited)
	}
}
