// Package engine runs a job: it reads partitions on workers, carries rows and progress marks
// between them, and hands results to sinks. What depends on the user's types is generated, and plugs in through Worker.
package engine

import (
	"log/slog"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// A Graph is the shape of a job, as the generator planned it.
type Graph struct {
	Name    string
	Sources []Source
	Steps   []Step // upstream first
	Sinks   []Sink
	// Wire plugs the generated code into a new worker.
	Wire func(*Worker)
}

// A Source is where events enter.
type Source struct {
	Name string
	Open connector.OpenSource
	// Watched names the fields that the job sums or keys by, in the order of the decoder's bits.
	Watched []string
	// Keep is set when strings of an event reach the user's code, which may hold on to them.
	Keep bool
}

// A Step is a stream that holds state, so that its rows must meet by key.
type Step struct {
	Name string
	// Inputs are the sources and steps whose rows reach it with no other step in between.
	Inputs []string
}

// A Sink is where rows leave.
type Sink struct {
	Name string
	Open connector.OpenSink
}

// Config is what differs from one run of a graph to the next.
type Config struct {
	Settings *config.Job
	Bounded  bool // sources end where their input ends now
	Batch    bool // nothing is late, and windows fire at the end
	Clock    Clock
	Log      *slog.Logger
	// Aside returns the place for the late or invalid records that nothing in the job reads.
	Aside func(name string) connector.Sink
}

// A Clock is the engine's only source of wall time.
type Clock interface {
	Now() time.Time
	After(d time.Duration) <-chan time.Time
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now returns the time.
func (SystemClock) Now() time.Time { return time.Now() }

// After fires once d has passed.
func (SystemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }
