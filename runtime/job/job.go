// Package job is what a generated job is to the program around it: its options, its command line, and Run.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/state"
)

// Generated code names this constant, so code from a generator that does not match this runtime fails to compile.
// If you meet that error, run go generate.
const GeneratedForV1 = true

// A Job is a generated job, ready to run.
type Job struct {
	Graph    engine.Graph
	Settings config.Values
	Options  Options
}

// Options are the flags of the run command.
type Options struct {
	State       string
	Parallelism int
	Set         []string // PATH=VALUE
	In          []string // SOURCE=GLOB
	Out         []string // SINK=PATH
	Bounded     bool
	Batch       bool

	Log   *slog.Logger // by default, text on standard error
	Clock engine.Clock // by default, the machine's
}

// Run runs the job until its input ends, it fails, or ctx is done, which is not an error.
func (j *Job) Run(ctx context.Context) error {
	run, err := j.Open(ctx)
	if err != nil {
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return nil
		}
		return err
	}
	err = run.Go(ctx)
	return errors.Join(err, run.Close())
}

// Open connects the job and returns it without starting it.
func (j *Job) Open(ctx context.Context) (*engine.Run, error) {
	o := j.Options
	settings, err := config.Load(j.Settings, config.Overrides{Set: o.Set, In: o.In, Out: o.Out})
	if err != nil {
		return nil, err
	}
	if o.Parallelism < 0 {
		return nil, fmt.Errorf("--parallelism is %d; give a number of workers from 1 up", o.Parallelism)
	}
	settings.Parallelism = min(cmp.Or(o.Parallelism, settings.Parallelism, runtime.GOMAXPROCS(0)), state.Groups)
	if err := checkFiles(settings); err != nil {
		return nil, err
	}
	c := engine.Config{
		Settings: settings, Bounded: o.Bounded || o.Batch, Batch: o.Batch,
		Clock: cmp.Or[engine.Clock](o.Clock, engine.SystemClock{}),
		Log:   cmp.Or(o.Log, slog.New(slog.NewTextHandler(os.Stderr, nil))),
	}
	dir := j.stateDir(c)
	asideDir := sync.OnceValues(func() (string, error) {
		if dir == "" {
			return os.MkdirTemp("", "streamgen-"+j.Graph.Name+"-")
		}
		return dir, os.MkdirAll(dir, 0o700)
	})
	c.Aside = func(name string) connector.Sink { return &file.Aside{Name: name, Dir: asideDir, Log: c.Log} }
	return engine.Open(ctx, j.connected(settings), c)
}

// stateDir returns the state folder, or "" for a run that must leave the live job's alone.
func (j *Job) stateDir(c engine.Config) string {
	live := slices.ContainsFunc(j.Graph.Sources, func(s engine.Source) bool { return c.Settings.Sources[s.Name].File == nil })
	if o := j.Options; o.State != "" || !live || c.Bounded || len(o.In)+len(o.Out) > 0 {
		return o.State
	}
	return cmp.Or(c.Settings.State.Dir, filepath.Join(".streamgen", j.Graph.Name))
}

// connected returns the graph with files wherever the settings ask for them.
func (j *Job) connected(settings *config.Job) engine.Graph {
	g := j.Graph
	g.Sources, g.Sinks = slices.Clone(g.Sources), slices.Clone(g.Sinks)
	for i, s := range g.Sources {
		if settings.Sources[s.Name].File != nil {
			g.Sources[i].Open = file.OpenSource
		}
	}
	for i, s := range g.Sinks {
		if sink := settings.Sinks[s.Name]; sink.File != nil || s.Open == nil {
			g.Sinks[i].Open = file.OpenSink
		}
	}
	return g
}
