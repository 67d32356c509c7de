// Package dev runs a job on sample traffic, cut off from the brokers, sinks and state that its spec names.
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

// A session is one run of one job.
type session struct {
	*gen.Result
	dir            string // the job's
	temp           string // everything that the run leaves behind
	stdout, stderr io.Writer
}

// Run generates, builds and runs the job in dir, until it ends or ctx is done, which is not an error.
func Run(ctx context.Context, dir string, stdout, stderr io.Writer) (err error) {
	result, err := gen.Generate(dir)
	if err != nil {
		return err
	}
	if err := result.Write(); err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "streamgen-dev-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	s := &session{Result: result, dir: dir, temp: temp, stdout: stdout, stderr: stderr}
	if err := s.run(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("streamgen dev: %w", err)
	}
	return nil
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
	o.Set = append(o.Set, "state.dir="+filepath.Join(s.temp, "state"))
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
