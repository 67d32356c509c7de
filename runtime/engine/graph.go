// Package engine runs a job: it reads partitions on workers, carries rows and progress marks
// between them, and hands results to sinks. What depends on the user's types is generated, and plugs in through Worker.
package engine

import (
	"context"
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
	// Digest is a fingerprint of the generated code.
	Digest string
	// Cluster is nil unless the first source reads Kafka.
	Cluster connector.OpenCluster
	// Wire plugs the generated code into a new worker.
	Wire func(*Worker)
	// Admit, if set, may refuse a run before anything is opened.
	Admit func(context.Context) error
}

// A Source is where events enter.
type Source struct {
	Name string
	// Was is the names that it has had, newest first.
	Was []string
	// Place is a fingerprint of what it reads, by which it is recognized under another name.
	Place string
	Open  connector.OpenSource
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
	// Excerpt, in a backfill, says which of its events go on.
	Excerpt *Excerpt
}

// A Step is a stream that holds state, so that its rows must meet by key.
type Step struct {
	Name string
	// Was is as for a Source.
	Was []string
	// Kind names its operation for people, as in "tumbling 1m".
	Kind string
	// Inputs are the sources and steps whose rows reach it with no other step in between.
	Inputs []string
	// Layout is a fingerprint of all that its stored state depends on.
	Layout string
	// Basis is the text of which Layout is the fingerprint.
	Basis string
	// Events is a fingerprint of its input's type, if whole events can wait in it.
	Events string
	// Previewed is set for fixed windows with no other window upstream, which databases see before they fire.
	Previewed bool
	// Early is the period at which open windows' rows are written, if they are.
	Early time.Duration
	// Delay is how far its watermark lags that of the sources, because of outer joins upstream. Holds is what it adds to that.
	Delay, Holds time.Duration
	// Reach is how much later than an event the rows that it is part of can be, for a step with no window.
	Reach time.Duration
	// Windows is set for fixed windows.
	Windows Grid
	// History is set if its rows depend on more than a bounded span of its input, so that a backfill cannot make them.
	History bool
	// Unused is set in a backfill that does not need it. Its rows are dropped on their way in.
	Unused bool
}

// A Sink is where rows leave.
type Sink struct {
	Name  string
	Open  connector.OpenSink
	Table connector.Table // if it is no file
	// Window is set for a database whose key says which fixed window a row is of.
	Window *connector.WindowColumn
	// In a backfill, Only has the times of the rows that it takes, and Replaced says which of its own make way for them.
	Only     *Span
	Replaced *connector.Replaced
	// PathFields are the fields in the path of a file.
	PathFields []string
	// Format is nil for JSON, and if the sink's own connector has been swapped for another.
	Format connector.Format
	// Inputs are as for a Step.
	Inputs []string
	// Was and Place are as for a Source.
	Was   []string
	Place string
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
	Shard    *Shard           // nil unless it is one of a cluster
	Fence    *connector.Shard // for the sinks of a whole job that an instance opens
	Halted   bool             // it reads nothing; see Drain
	Memory   *Memory
	Clock    Clock
	Log      *slog.Logger
	// Running is the Outline of the job that has the store locked, for a DryRun with no Store.
	Running []byte
	// Explain, if it is set, is told what becomes of stored state, in place of the log.
	Explain func([]Change)
	// Aside returns the place for the late or invalid records that nothing in the job reads.
	Aside func(name string) connector.Sink
}

// A Skip names a record to make invalid.
type Skip struct {
	Source, Partition string
	Offset            int64
}
