package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Open connects a graph's sources and sinks and sets up its workers, ready to step.
func Open(ctx context.Context, g Graph, c Config) (*Run, error) {
	r := &Run{Config: c, graph: g, sinks: map[string]*sink{}}
	if err := r.open(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Run) open(ctx context.Context) error {
	// Sources come first, so that a mistyped input leaves the last run's output alone.
	found := make([][]connector.Partition, len(r.graph.Sources))
	for i, def := range r.graph.Sources {
		s := &source{Source: def, index: i, settings: r.Settings.Sources[def.Name]}
		var err error
		if s.input, err = def.Open(ctx, s.settings, r.env(def.Name)); err == nil {
			r.sources = append(r.sources, s)
			found[i], err = s.input.Partitions(ctx)
		}
		if err != nil {
			return fmt.Errorf("source %s: %w", def.Name, err)
		}
	}
	for _, def := range r.graph.Sinks {
		output, err := def.Open(ctx, r.Settings.Sinks[def.Name], r.env(def.Name))
		if err != nil {
			return fmt.Errorf("sink %s: %w", def.Name, err)
		}
		r.sinks[def.Name] = &sink{name: def.Name, output: output}
	}
	r.hire(r.Settings.Parallelism)
	for i, s := range r.sources {
		for _, p := range found[i] {
			if err := r.addPartition(ctx, s, p); err != nil {
				return fmt.Errorf("source %s: %w", s.Name, err)
			}
		}
	}
	for group := range state.Groups {
		r.owners[group] = uint16(group % len(r.workers))
	}
	return nil
}

func (r *Run) env(name string) connector.Env {
	return connector.Env{Job: r.graph.Name, Name: name, Bounded: r.Bounded, Log: r.Log}
}

// hire creates the workers and the links between them.
func (r *Run) hire(n int) {
	for i, step := range r.graph.Steps {
		r.links = append(r.links, &link{
			Step: step, index: i, queues: make([]queue, n),
			marks: slices.Repeat([]eventtime.Stamp{eventtime.Start()}, n), frontier: eventtime.Start(),
		})
	}
	for i := range n {
		w := &Worker{run: r, index: i, wakeup: make(chan struct{}, 1)}
		w.batch.row = &w.Row
		for _, s := range r.sources {
			w.feeds = append(w.feeds, &feed{source: s, worker: w, mark: eventtime.Start(), moved: true})
		}
		for _, l := range r.links {
			w.ports = append(w.ports, w.newPort(l, n))
		}
		r.graph.Wire(w)
		for _, f := range w.feeds {
			if f.onInvalid == nil {
				f.onInvalid = w.Outlet(f.source.Name + ".invalid").putInvalid
			}
		}
		r.workers = append(r.workers, w)
	}
	r.layLanes()
}

func (w *Worker) newPort(l *link, workers int) *Port {
	p := &Port{Row: &w.Row, worker: w, link: l, outgoing: make([]queue, workers), frontier: eventtime.Start(), done: eventtime.Start()}
	for _, f := range w.feeds {
		if slices.Contains(l.Inputs, f.source.Name) {
			p.feeds = append(p.feeds, f)
		}
	}
	for _, up := range w.ports {
		if slices.Contains(l.Inputs, up.link.Name) {
			p.upstream = append(p.upstream, up)
		}
	}
	return p
}

// layLanes gives sources that meet in a step, however far downstream, one lane on each worker.
func (r *Run) layLanes() {
	merged := map[string]string{} // a source or step, to the step that it flows into
	root := func(name string) string {
		for merged[name] != "" {
			name = merged[name]
		}
		return name
	}
	for _, step := range r.graph.Steps {
		for _, input := range step.Inputs {
			if from := root(input); from != step.Name {
				merged[from] = step.Name
			}
		}
	}
	lanes := map[string][]*lane{}
	for i, s := range r.sources {
		name := root(s.Name)
		if lanes[name] == nil {
			for _, w := range r.workers {
				l := &lane{worker: w, announced: eventtime.Min}
				l.low.Store(int64(eventtime.Max))
				w.lanes, lanes[name] = append(w.lanes, l), append(lanes[name], l)
			}
		}
		for j, w := range r.workers {
			w.feeds[i].lane = lanes[name][j]
			if name != s.Name {
				w.feeds[i].lane.peers = lanes[name]
			}
		}
	}
}

// addPartition starts reading a partition on the next worker in turn.
func (r *Run) addPartition(ctx context.Context, s *source, def connector.Partition) (err error) {
	w := r.workers[r.partitions%len(r.workers)]
	f := w.feeds[s.index]
	p := &partition{Partition: def, feed: f, origin: eventtime.PartitionOrigin(s.index, def.Rank), w: eventtime.Min}
	p.ready.Store(true)
	p.reader, err = s.input.Read(ctx, def, nil, func() {
		p.ready.Store(true)
		w.wake()
	})
	if err != nil {
		return err
	}
	r.partitions++
	s.partitions, f.partitions, f.lane.partitions = append(s.partitions, p), append(f.partitions, p), append(f.lane.partitions, p)
	f.lane.measure(false)
	return nil
}
