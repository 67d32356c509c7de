// Package job is what a generated job is to the program around it: its options, its command line, and Run.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/cluster"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/internal/inproc"
	"github.com/streamgen/streamgen/runtime/ops/console"
	"github.com/streamgen/streamgen/runtime/ops/monitor"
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

	handles   *inproc.Handles
	commanded bool // it runs a command line, and so is the whole process
	isMain    bool
	alone     bool
	backfill  *backfill // of the run, if it is one
	started   atomic.Bool
	monitor   atomic.Pointer[monitor.Monitor]
	progress  *console.Progress // if the log is a terminal
}

// Options are the flags of the run command.
type Options struct {
	State       string
	Parallelism int
	HTTP        string
	Set         []string // PATH=VALUE
	In          []string // SOURCE=GLOB
	Out         []string // SINK=PATH
	Bounded     bool
	Cluster     bool
	Batch       bool
	Reset       []string // NAME
	Tap         []string // STREAM
	Skip        []string // SOURCE:PARTITION:OFFSET
	From, To    string   // RFC 3339
	Complete    []string // SOURCE
	NoLiveJob   bool

	Log   *slog.Logger     // by default, text on standard error
	Clock engine.Clock     // by default, the machine's
	Store checkpoint.Store // by default, Pebble in the state folder
	// Aside returns the place for the records of a stream such as NAME.late that nothing reads. By default it is a file.
	Aside func(name string) connector.Sink
}

// Run runs the job until its input ends, it fails, or ctx is done, which is not an error.
// A job with a go source runs only once.
func (j *Job) Run(ctx context.Context) (err error) {
	if j.started.Swap(true) && j.hasGoSource() {
		return errors.New("the job has a go source, so it runs only once; make a new one")
	}
	defer func() { err = errors.Join(err, j.stopSources()) }()
	c, err := j.configure()
	if err != nil {
		return err
	}
	if err := errors.Join(j.checkHandles(c), j.startSources(c)); err != nil {
		return err
	}
	watch, err := j.watch(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, watch.close()) }()
	var run *engine.Run
	err = j.withCluster(ctx, c, func(cj *cluster.Job, charter *cluster.Charter) error {
		if !j.Options.Cluster {
			return cj.Dissolve(ctx, charter)
		}
		if err := watch.leaveAddress(cj.Dir); err != nil {
			return err
		}
		return watch.follow(ctx, cluster.New(cj))
	})
	if err == nil && !j.Options.Cluster {
		run, err = watch.open(ctx)
	}
	if run == nil {
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) && j.backfill == nil {
			return nil
		}
		return err
	}
	if err = watch.follow(ctx, run); err == nil && j.backfill != nil {
		err = run.Sweep(ctx)
	}
	return errors.Join(err, run.Close())
}

// Open connects the job and returns it without starting it.
func (j *Job) Open(ctx context.Context) (*engine.Run, error) {
	c, err := j.configure()
	if err != nil {
		return nil, err
	}
	return j.open(ctx, c)
}

// Check tests the job's connections, topics and tables, and whether its stored state fits. It changes nothing.
func (j *Job) Check(ctx context.Context) error { return j.check(ctx, nil) }

func (j *Job) check(ctx context.Context, explain func([]engine.Change)) error {
	c, err := j.configure()
	if err != nil {
		return err
	}
	c.DryRun, c.Explain = true, explain
	founded := false
	err = j.withCluster(ctx, c, func(cj *cluster.Job, charter *cluster.Charter) error {
		if founded = charter != nil; founded {
			return cj.Check(ctx, charter)
		}
		return cj.CheckSinks(ctx)
	})
	if err != nil || founded {
		return err
	}
	run, err := j.open(ctx, c)
	if err != nil {
		return err
	}
	return run.Close()
}

func (j *Job) configure() (c engine.Config, err error) {
	o := j.Options
	c = engine.Config{
		Bounded: o.Bounded || o.Batch, Batch: o.Batch, Reset: o.Reset, Tap: o.Tap, Tapped: os.Stdout,
		Clock: cmp.Or[engine.Clock](o.Clock, engine.SystemClock{}),
		Log:   console.Limit(cmp.Or(o.Log, slog.New(slog.NewTextHandler(os.Stderr, nil)))),
	}
	if c.Settings, err = config.Load(j.Settings, config.Overrides{Set: o.Set, In: o.In, Out: o.Out}); err != nil {
		return c, err
	}
	if o.Parallelism < 0 {
		return c, fmt.Errorf("--parallelism is %d; give a number of workers from 1 up", o.Parallelism)
	}
	c.Settings.Parallelism = min(cmp.Or(o.Parallelism, c.Settings.Parallelism, runtime.GOMAXPROCS(0)), state.Groups)
	if err := j.planBackfill(&c); err != nil {
		return c, err
	}
	c.Skip, err = j.skips()
	return c, errors.Join(err, j.checkCluster(c), j.checkResets(), j.checkSources(c), checkFiles(c.Settings), j.checkFormats(c.Settings), monitor.CheckWebhook(c.Settings.Alerts.Webhook))
}

// ends reports whether the run's input does.
func (j *Job) ends(c engine.Config) bool {
	return c.Bounded || !slices.ContainsFunc(j.Graph.Sources, func(s engine.Source) bool { return c.Settings.Sources[s.Name].File == nil && !s.Table })
}

func (j *Job) open(ctx context.Context, c engine.Config) (*engine.Run, error) {
	if err := j.openState(ctx, &c); err != nil {
		return nil, err
	}
	return j.start(ctx, c)
}

// connected returns the graph with files and Go code wherever the settings ask for them.
func (j *Job) connected(settings *config.Job) engine.Graph {
	g := j.Graph
	g.Sources, g.Sinks = slices.Clone(g.Sources), slices.Clone(g.Sinks)
	for i, s := range g.Sources {
		if settings.Sources[s.Name].File != nil {
			g.Sources[i].Open = file.OpenSource
		} else if s.Open == nil {
			g.Sources[i].Open = j.Handles().Sources[s.Name].Open
		}
	}
	for i, s := range g.Sinks {
		if sink := settings.Sinks[s.Name]; sink.Go != nil && s.Open == nil {
			g.Sinks[i].Open = j.Handles().Sinks[s.Name].Open
		} else if sink.File != nil || s.Open == nil {
			g.Sinks[i].Open, g.Sinks[i].Format = file.OpenSink, fileFormat(s, sink)
		}
	}
	return j.backfill.narrow(g, settings)
}
