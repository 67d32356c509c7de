// Package engine runs a job: it reads partitions on workers, carries rows and progress marks
// between them, and hands results to sinks. What depends on the user's types is generated, and plugs in through Worker.
package engine

import (
	"io"
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A Graph is the shape of a job, as the generator planned it.
type Graph struct {
	Name    string
	Sources []Source
	Steps   []Step // upstream first
	Sinks   []Sink
	// Rows has a pointer to a row of each source and stream, by name, for --tap.
	Rows map[string]any
	// Wire plugs the generated code into a new worker.
	Wire func(*Worker)
}

// A Source is where events enter.
type Source struct {
	Name string
	Open connector.OpenSource
	// Format is nil for JSON.
	Format connector.Format
	// Watched names the fields that the job sums or keys by, in the order of the decoder's bits.
	Watched []string
	// Keep is set when strings of an event reach the user's code, which may hold on to them.
	Keep bool
	// Proctime is set when an event's time is when it is read.
	Proctime bool
	// Table is set when its records are the current rows by some key. They have no time, and come before all events.
	Table bool
	// ValuesOnly is set when its events must come as Go values, since no record holds their time.
	ValuesOnly bool
}

// A Step is a stream that holds state, so that its rows must meet by key.
type Step struct {
	Name string
	// Kind names its operation for people, as in "tumbling 1m".
	Kind string
	// Inputs are the sources and steps whose rows reach it with no other step in between.
	Inputs []string
	// Layout is a fingerprint of all that its stored state depends on.
	Layout string
	// Previewed is set for fixed windows with no other window upstream, which databases see before they fire.
	Previewed bool
	// Early is the period at which open windows' rows are written, if they are.
	Early time.Duration
	// Delay is how far its watermark lags that of the sources, because of outer joins upstream. Holds is what it adds to that.
	Delay, Holds time.Duration
	// Reach is how much later than an event the rows that it is part of can be, for a step with no window.
	Reach time.Duration
}

// A Sink is where rows leave.
type Sink struct {
	Name  string
	Open  connector.OpenSink
	Table connector.Table // if it is no file
	// PathFields are the fields in the path of a file.
	PathFields []string
	// Format is nil for JSON, and if the sink's own connector has been swapped for another.
	Format connector.Format
	// Inputs are as for a Step.
	Inputs []string
}

// Config is what differs from one run of a graph to the next.
type Config struct {
	Settings *config.Job
	Bounded  bool     // sources end where their input ends now
	Batch    bool     // nothing is late, and windows fire at the end
	DryRun   bool     // Open only checks
	Reset    []string // the sources, streams and sinks that may give up what no longer fits
	Skip     []Skip
	Tap      []string // the sources and streams whose rows are also written to Tapped
	Tapped   io.Writer
	Store    checkpoint.Store // nil if the run keeps no checkpoints; the run closes it
	Holder   string           // see connector.State
	Clock    Clock
	Log      *slog.Logger
	// Aside returns the place for the late or invalid records that nothing in the job reads.
	Aside func(name string) connector.Sink
}

// A Skip names a record to make invalid.
type Skip struct {
	Source, Partition string
	Offset            int64
}
