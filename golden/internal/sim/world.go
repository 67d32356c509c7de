// Package sim runs a generated job from one goroutine, over connectors and a clock of its own.
// A seed picks who runs when and how records are batched, so a failure can be replayed.
package sim

import (
	"bytes"
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint/memory"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/job"
)

// A World is everything outside a job.
type World struct {
	Rand   *rand.Rand
	Inputs map[string][]*Partition             // by source
	Output map[string][]byte                   // by sink: the lines of a file, or the values on a topic
	Tables map[string]map[string]connector.Row // by sink, then key
	Store  memory.Store
	Clock  Clock
	Log    bytes.Buffer
	// Whole makes readers give full batches and never keep the job waiting.
	Whole bool
	// Down makes stores refuse to be written to, by leaving their rows undelivered.
	Down bool
	// Published is what the live job has last told backfills.
	Published map[string]eventtime.Time

	mu        sync.Mutex
	committed map[string]uint64 // by topic
	reshaped  bool              // the checkpoint that is being opened has the file lengths of other runs
	schemas   map[string]connector.Table
}

// A Partition is a log of records.
type Partition struct {
	Records     []connector.Record
	Read        int // how many the job has polled
	Unreachable bool
	Skipped     int64 // see connector.Batch
	wake        func()
}

// Add appends a record that has only a value.
func (p *Partition) Add(value string) {
	p.Records = append(p.Records, connector.Record{Value: []byte(value), Offset: int64(len(p.Records)), Timestamp: connector.NoTimestamp})
	p.Wake()
}

// Wake tells the job that something has changed.
func (p *Partition) Wake() {
	if p.wake != nil {
		p.wake()
	}
}

// New returns an empty world.
func New(seed uint64) *World {
	return &World{
		Rand: rand.New(rand.NewPCG(seed, 0)), Inputs: map[string][]*Partition{}, Output: map[string][]byte{},
		Tables: map[string]map[string]connector.Row{}, committed: map[string]uint64{}, schemas: map[string]connector.Table{},
		Clock: Clock{Time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)},
	}
}

// Partition returns a source's partition, adding those that are missing.
func (w *World) Partition(source string, number int) *Partition {
	for len(w.Inputs[source]) <= number {
		w.Inputs[source] = append(w.Inputs[source], &Partition{})
	}
	return w.Inputs[source][number]
}

// Connect swaps a job's connectors and clock for the world's.
func (w *World) Connect(generated job.Generated) *job.Job {
	j := generated.Base()
	j.Options.Clock, j.Options.Log = &w.Clock, slog.New(slog.NewTextHandler(&w.Log, nil))
	j.Options.Store, j.Options.HTTP = &w.Store, "off"
	j.Options.Aside = func(name string) connector.Sink { return file{sink{w, name, name}} }
	for i := range j.Graph.Sources {
		j.Graph.Sources[i].Open = func(_ context.Context, _ *config.Source, env connector.Env) (connector.Source, error) {
			return source{w, env}, nil
		}
	}
	for i := range j.Graph.Sinks {
		j.Graph.Sinks[i].Open = w.openSink
	}
	return j
}

// A Clock moves only when it is set.
type Clock struct{ Time time.Time }

// Now implements engine.Clock.
func (c *Clock) Now() time.Time { return c.Time }

// After never fires, so a job on goroutines that needs a tick to finish hangs.
func (c *Clock) After(time.Duration) <-chan time.Time { return nil }

// Memory returns the setting for a random budget: more often than not one that all state fits in.
func (w *World) Memory() []string {
	return []string{"state.memory=" + []string{"1B", "4KiB", "32KiB", "1GiB"}[min(w.Rand.IntN(10), 3)]}
}
