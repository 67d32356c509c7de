// Package dev runs a job on sample traffic, cut off from the brokers, sinks, webhook and state that its spec names.
package dev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/runtime/config"
)

const specFile = "job.yaml"

// A session is one run of one version of a job. Each has state and sample traffic of its own.
type session struct {
	*gen.Result
	dir            string // the job's
	temp           string // everything that the run leaves behind
	page           *address
	stdout, stderr io.Writer
}

// Run generates, builds and runs the job in dir, afresh whenever one of its files changes, until ctx is done.
// It shows mistakes in the job and goes on.
func Run(ctx context.Context, dir string, stdout, stderr io.Writer) error {
	if _, err := os.Stat(filepath.Join(dir, specFile)); err != nil {
		_, err = gen.Generate(dir) // for its advice
		return err
	}
	page, err := reserve()
	if err != nil {
		return fmt.Errorf("streamgen dev: %w", err)
	}
	defer page.free()
	// Rows pass through this process, so that it is the one to learn when their reader has gone.
	stdout = struct{ io.Writer }{stdout}
	for ctx.Err() == nil {
		s := &session{dir: dir, page: page, stdout: stdout, stderr: stderr}
		if err := s.untilChange(ctx); err != nil {
			return fmt.Errorf("streamgen dev: %w", err)
		}
	}
	return nil
}

// untilChange runs the job as it now is, and returns when a file has changed or ctx is done.
func (s *session) untilChange(ctx context.Context) (err error) {
	if s.temp, err = os.MkdirTemp("", "streamgen-dev-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.temp)) }()
	files := s.watchCode(ctx) // before they are read, so that no edit is missed
	mistake := s.generate()
	if mistake == nil {
		for _, source := range s.Job.Sources {
			if pattern := s.pattern(source); pattern != "" {
				files.addInput(pattern)
			}
		}
	}

	current, outdate := context.WithCancel(ctx)
	defer outdate()
	changed := make(chan string, 1)
	go func() {
		changed <- files.wait(current)
		outdate()
	}()
	if mistake == nil {
		mistake = s.run(current)
	}
	if current.Err() == nil {
		if mistake != nil {
			_, _ = fmt.Fprintln(s.stderr, mistake)
		}
		s.logf("waiting for a change; Ctrl-C stops")
	}
	if s.page.release == nil {
		if err := s.page.hold(); err != nil {
			s.logf("%v", err) // it may be free again by the next run
		}
	}
	if path := <-changed; path != "" {
		s.logf("%s has changed; starting afresh", filepath.Base(path))
	}
	return nil
}

func (s *session) generate() (err error) {
	if s.Result, err = gen.Generate(s.dir); err != nil {
		return err
	}
	return s.Write()
}

func (s *session) run(ctx context.Context) error {
	s.logf("building %s", s.Job.Name.Value)
	binary, err := s.build(ctx)
	if err != nil {
		return err
	}
	t, err := s.newTraffic()
	if err != nil {
		return err
	}
	defer t.close()
	o, settings, err := s.isolate(t)
	if err != nil {
		return err
	}
	if err := t.prepare(settings); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	job := s.command(ctx, binary, "run", "--state", settings.State.Dir)
	for flag, values := range map[string][]string{"--set": o.Set, "--in": o.In, "--out": o.Out} {
		for _, value := range values {
			job.Args = append(job.Args, flag, value)
		}
	}
	s.page.free()
	s.logf("the job's page is at http://%s", s.page.hostPort)
	var producing sync.WaitGroup
	var producerErr error
	producing.Go(func() {
		if producerErr = t.produce(ctx); producerErr != nil {
			stop()
		}
	})
	err = job.Run()
	stop()
	producing.Wait()
	if producerErr != nil {
		return fmt.Errorf("cannot send sample traffic: %w", producerErr)
	}
	if err != nil {
		return fmt.Errorf("the job stopped: %w", err)
	}
	return nil
}

// isolate returns the overrides that point the job at sample traffic and standard output, and the settings they give.
func (s *session) isolate(t *traffic) (config.Overrides, *config.Job, error) {
	o := t.overrides()
	o.Set = append(o.Set, "state.dir="+filepath.Join(s.temp, "state"), "http="+s.page.hostPort, "alerts.webhook=", "checkpoint.url=")
	for _, sink := range s.Job.Sinks {
		o.Out = append(o.Out, sink.Name.Value+"=-")
	}
	settings, err := config.Load(s.Job.Values(), o)
	return o, settings, err
}

// command makes a program that runs in the job's folder, and is asked to stop when ctx is done.
func (s *session) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, s.stdout, s.stderr
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+s.temp) // an interrupted build leaves its work behind
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (s *session) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.stderr, "streamgen dev: "+format+"\n", args...)
}
