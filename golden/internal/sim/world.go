// Package sim runs a generated job from one goroutine, over connectors and a clock of its own.
// A seed picks who runs when and how records are batched, so a failure can be replayed.
package sim

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/job"
)

// A World is everything outside a job.
type World struct {
	Rand   *rand.Rand
	Inputs map[string][]*Partition // by source
	Output map[string][]byte       // by sink
	Clock  Clock
	// Whole makes readers give full batches and never keep the job waiting.
	Whole bool

	mu sync.Mutex
}

// A Partition is a log of records.
type Partition struct {
	Records []connector.Record
	Read    int // how many the job has polled
}

// Add appends a record that has only a value.
func (p *Partition) Add(value string) {
	p.Records = append(p.Records, connector.Record{Value: []byte(value), Offset: int64(len(p.Records)), Timestamp: connector.NoTimestamp})
}

// New returns an empty world.
func New(seed uint64) *World {
	return &World{
		Rand: rand.New(rand.NewPCG(seed, 0)), Inputs: map[string][]*Partition{}, Output: map[string][]byte{},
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
func (w *World) Connect(j *job.Job) *job.Job {
	j.Options.Clock, j.Options.Log = &w.Clock, slog.New(slog.DiscardHandler)
	for i := range j.Graph.Sources {
		j.Graph.Sources[i].Open = func(_ context.Context, _ *config.Source, env connector.Env) (connector.Source, error) {
			return source{w, env}, nil
		}
	}
	for i := range j.Graph.Sinks {
		j.Graph.Sinks[i].Open = func(_ context.Context, _ *config.Sink, env connector.Env) (connector.Sink, error) {
			w.Output[env.Name] = nil
			return sink{w, env.Name}, nil
		}
	}
	return j
}

// A Clock moves only when it is set.
type Clock struct{ Time time.Time }

// Now implements engine.Clock.
func (c *Clock) Now() time.Time { return c.Time }

// After never fires, so a job on goroutines that needs a tick to finish hangs.
func (c *Clock) After(time.Duration) <-chan time.Time { return nil }

type source struct {
	*World
	env connector.Env
}

func (s source) Partitions(context.Context) (found []connector.Partition, _ error) {
	for i := range s.Inputs[s.env.Name] {
		found = append(found, connector.Partition{Name: fmt.Sprint(s.env.Name, i), Topic: s.env.Name, Number: i, Rank: i})
	}
	return found, nil
}

func (s source) Read(_ context.Context, p connector.Partition, _ *connector.Position, wake func()) (connector.Reader, error) {
	r := &reader{source: s, Partition: s.Inputs[s.env.Name][p.Number], wake: wake}
	r.Partition.Read = 0
	return r, nil
}

func (source) Close() error { return nil }

type reader struct {
	source
	*Partition
	wake   func()
	buffer []byte
}

func (r *reader) Position() connector.Position {
	return connector.Position{Offset: int64(r.Partition.Read)}
}

func (r *reader) Poll(batch *connector.Batch) (connector.Status, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.buffer { // so that anything that still borrows from it shows
		r.buffer[i] = '#'
	}
	rest := r.Records[r.Partition.Read:]
	n := min(len(rest), connector.BatchRecords)
	switch {
	case !r.Whole && r.Rand.IntN(4) == 0:
		r.wake()
		return connector.Waiting, nil
	case n == 0:
		return connector.Finished, nil
	case !r.Whole:
		n = min(n, r.Rand.IntN(1<<r.Rand.IntN(6)+1))
	}
	r.buffer = r.buffer[:0]
	for _, record := range rest[:n] {
		r.buffer = append(r.buffer, record.Value...)
		record.Value = r.buffer[len(r.buffer)-len(record.Value):]
		batch.Records = append(batch.Records, record)
	}
	r.Partition.Read += n
	return connector.Ready, nil
}

type sink struct {
	*World
	name string
}

func (s sink) Append(lines []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Output[s.name] = append(s.Output[s.name], lines...)
	return nil
}

func (sink) Close() error { return nil }
