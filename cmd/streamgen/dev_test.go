package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A devSession is streamgen dev, running beside a script.
type devSession struct {
	cmd    *exec.Cmd
	stop   context.CancelFunc
	lines  *bufio.Scanner // of both its outputs
	output strings.Builder
}

// devScript drives streamgen dev:
//
//	dev start DIR
//	dev await PATTERN...   reads on until a line has matched each pattern
//	dev page PATH PATTERN  asks the first address that was printed until the answer matches
//	dev stop               interrupts it, expects success, and leaves all that it printed in stdout
func devScript(ts *testscript.TestScript, _ bool, args []string) {
	switch s := ts.Value("dev").(*devSession); args[0] {
	case "start":
		s.start(ts, args[1])
	case "await":
		s.await(ts, slices.Clone(args[1:]))
	case "page":
		s.page(ts, args[1], args[2])
	case "stop":
		err := s.finish()
		_, _ = io.WriteString(ts.Stdout(), s.output.String())
		if !s.cmd.ProcessState.Success() {
			ts.Fatalf("dev ended with %v", err)
		}
	default:
		ts.Fatalf("dev has no %q", args[0])
	}
}

func (s *devSession) start(ts *testscript.TestScript, dir string) {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	*s = devSession{cmd: exec.CommandContext(ctx, "streamgen", "dev", ts.MkAbs(dir)), stop: stop}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "GOCACHE", "GOMODCACHE", "CGO_ENABLED", "GOFLAGS", "GOPROXY", "GOSUMDB", "GOCOVERDIR"} {
		s.cmd.Env = append(s.cmd.Env, name+"="+ts.Getenv(name))
	}
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(os.Interrupt) }
	pipe, err := s.cmd.StdoutPipe()
	ts.Check(err)
	s.cmd.Stderr, s.lines = s.cmd.Stdout, bufio.NewScanner(io.TeeReader(pipe, &s.output))
	ts.Check(s.cmd.Start())
	ts.Defer(func() { _ = s.finish() })
}

func (s *devSession) await(ts *testscript.TestScript, patterns []string) {
	for len(patterns) > 0 {
		if !s.lines.Scan() {
			ts.Fatalf("dev printed nothing like %q:\n%s", patterns, &s.output)
		}
		patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return regexp.MustCompile(pattern).Match(s.lines.Bytes()) })
	}
}

func (s *devSession) page(ts *testscript.TestScript, path, pattern string) {
	address := regexp.MustCompile(`page is at (http://\S+)`).FindStringSubmatch(s.output.String())
	if address == nil {
		ts.Fatalf("dev has printed no address")
	}
	var body []byte
	for deadline := time.Now().Add(time.Minute); !regexp.MustCompile(pattern).Match(body); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s answers %q", path, body)
		}
		if response, err := http.Get(address[1] + path); err == nil {
			body, _ = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
	}
}

func (s *devSession) finish() error {
	for s.stop(); s.lines.Scan(); {
		continue
	}
	return s.cmd.Wait()
}
