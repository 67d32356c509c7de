package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/internal/wake"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/stream"
)

// Open restores a graph's state, connects its sources and sinks and sets up its workers, ready to step.
func Open(ctx context.Context, g Graph, c Config) (*Run, error) {
	r := &Run{Config: c, graph: g, partitions: map[uint32]*partition{}, attention: wake.New(), calls: newCalls(ctx)}
	if err := r.open(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.observe()
	return r, nil
}

func (r *Run) open(ctx context.Context) error {
	if admit := r.graph.Admit; admit != nil {
		if err := admit(ctx); err != nil {
			return err
		}
	}
	if err := r.openTaps(); err != nil {
		return err
	}
	m, err := r.readManifest()
	if err != nil {
		return err
	}
	r.ended, r.serial = m.Ended, m.Serial
	r.limitOutbox()
	// Sources come first: a mistyped input or a second copy must leave the sinks alone.
	if r.lay(); r.Shard != nil {
		r.meetPeers(m)
		if err := r.openMail(ctx, m.Mail); err != nil {
			return err
		}
	}
	for _, s := range r.sources {
		if err := r.openSource(ctx, s, m); err != nil {
			return fmt.Errorf("source %s: %w", s.Name, err)
		}
	}
	if err := r.openSinks(ctx, m); err != nil {
		return err
	}
	r.wire()
	if err := r.restore(m); err != nil {
		return err
	}
	if r.reporter.warn(r, false); r.DryRun || r.Store == nil {
		return nil
	}
	// The first checkpoint pins where sources start and what files roll back to. After a restore there may be new ones.
	snap, err := r.Snapshot()
	if err != nil {
		return err
	}
	// Going on without a partition can fire windows, and the checkpoint waits for the rows that it does not hold.
	for _, s := range r.sinks {
		if s.traits.Immediate {
			if err := s.deliverAll(ctx); err != nil {
				return err
			}
		}
	}
	return snap.Commit(ctx)
}

func (r *Run) env(name string) connector.Env {
	env := connector.Env{Job: r.graph.Name, Name: name, Bounded: r.Bounded, DryRun: r.DryRun, Reset: r.isReset(name), Log: r.Log}
	if r.Store != nil {
		env.State = connector.State{ID: r.Store.ID(), Checkpoint: r.checkpoints, Holder: r.Holder}
	}
	if r.Shard != nil {
		env.Shard = &r.Shard.Shard
	}
	return env
}

func (r *Run) openSource(ctx context.Context, s *source, m *manifest) (err error) {
	env := r.env(s.Name)
	if r.Shard != nil {
		env.State = r.Shard.Origin
	}
	saved, ok := m.Sources[s.Name]
	if env.Resumed = ok; !ok {
		if saved.Latest, saved.Incomplete = eventtime.Min, eventtime.Min; m.Ended {
			return errEnded
		}
	}
	if k := s.settings.Kafka; s.Table && k != nil && k.Start != (config.Start{}) {
		return errors.New("a table is read from its start, or rows would be missing; remove kafka.start")
	}
	if s.Table && !m.Ended && r.feedsFreshStep(s, m) {
		saved.Partitions = nil // the joins that do have its rows end up with the same
	}
	s.latest = saved.Latest
	s.incomplete.Store(int64(saved.Incomplete))
	s.quality.resume(saved.Tally, s.Watched)
	if format, ok := s.Format.(connector.Schemed); ok {
		if s.Format, err = format.OpenSource(ctx, s.settings, env); err != nil {
			return err
		}
	}
	env.Format = s.Format
	input, err := s.Open(ctx, s.settings, env)
	if err != nil {
		return err
	}
	s.input = input
	s.absent = saved.Peers != nil && len(m.Sources[s.Name].Partitions) == 0
	found, err := r.ownPartitions(ctx, s, saved.Partitions)
	if err != nil {
		return err
	}
	s.absent = len(found) == 0
	return r.openPartitions(ctx, s, found, saved.Partitions)
}

// feedsFreshStep reports whether a source is an input of a step that is new or has been reset.
func (r *Run) feedsFreshStep(s *source, m *manifest) bool {
	return slices.ContainsFunc(r.graph.Steps, func(step Step) bool {
		return slices.Contains(step.Inputs, s.Name) && m.Steps[step.Name].Layout != step.Layout
	})
}

// openSinks stops at the first that fails, and so leaves the others alone. A shard, which all the rest wait for, opens them side by side.
func (r *Run) openSinks(ctx context.Context, m *manifest) error {
	adds, failures := make([]func(), len(r.graph.Sinks)), make([]error, len(r.graph.Sinks))
	var opening sync.WaitGroup
	for i, def := range r.graph.Sinks {
		open := func() {
			if adds[i], failures[i] = r.openSink(ctx, def, m.Sinks[def.Name].Resume); failures[i] != nil {
				failures[i] = fmt.Errorf("sink %s: %w", def.Name, failures[i])
			}
		}
		if r.Shard != nil {
			opening.Go(open)
		} else if open(); failures[i] != nil {
			break
		}
	}
	opening.Wait()
	for _, add := range adds {
		if add != nil {
			add()
		}
	}
	return errors.Join(failures...)
}

// openSink connects one, and returns what adds it to the run.
func (r *Run) openSink(ctx context.Context, def Sink, resume []byte) (add func(), err error) {
	settings := r.Settings.Sinks[def.Name]
	env := connector.SinkEnv{Env: r.env(def.Name), Table: def.Table, Replaced: def.Replaced, PathFields: def.PathFields, Resume: resume}
	env.Shard = cmp.Or(env.Shard, r.Fence)
	env.FirstName = string(r.storedSink(def.Name))
	if format, ok := def.Format.(connector.Schemed); ok {
		opened, err := format.OpenSink(ctx, settings, env.Env)
		if err != nil {
			return nil, err
		}
		def.Format = opened
	}
	env.Format = def.Format
	if format, ok := def.Format.(connector.HeadedFormat); ok {
		env.Header = format.Header()
	}
	var skipped connector.Appender
	if settings.OnError == "skip" {
		skipped = r.Aside(def.Name + ".skipped").(connector.Appender)
		// It is synced at once, since the row then counts as delivered.
		env.Skip = func(line []byte) error { return errors.Join(skipped.Append(line), skipped.Sync()) }
	}
	output, err := def.Open(ctx, settings, env)
	if err != nil {
		return nil, err
	}
	return func() {
		s := r.newSink(def, output)
		s.skipped = skipped
		s.tagDeletes()
	}, nil
}

// lay creates the sources, the workers and the links between them.
func (r *Run) lay() {
	n, start := r.ownerCount(), At(eventtime.Start())
	for i, def := range r.graph.Sources {
		r.sources = append(r.sources, &source{Source: def, node: r.newNode(def.Name, nil), index: i, names: map[string]bool{}, settings: r.Settings.Sources[def.Name], log: r.Log, limit: eventtime.Max, elsewhere: nothing})
	}
	for i, step := range r.graph.Steps {
		r.links = append(r.links, &link{
			Step: step, node: r.newNode(step.Name, step.Inputs), index: i, withheld: eventtime.Min, shownAt: r.Clock.Now(),
			queues: make([]queue, n), marks: slices.Repeat([]Progress{start}, n), frontier: start,
		})
	}
	for i := range r.Settings.Parallelism {
		w := &Worker{run: r, index: i, wakeup: wake.New(), tapper: r.newTapper(), remade: map[[2]string]bool{}}
		w.batch.row, w.saver.delta, w.saver.last = &w.Row, new(checkpoint.Delta), new(checkpoint.Delta)
		r.Memory.workers.Add(1)
		for _, s := range r.sources {
			w.feeds = append(w.feeds, &feed{source: s, worker: w, mark: start, moved: true})
		}
		for _, l := range r.links {
			w.ports = append(w.ports, w.newPort(l, n))
		}
		r.workers = append(r.workers, w)
	}
	r.layLanes()
}

// wire plugs the generated code in, and shares out the key groups. Workers that have no partition to read take most.
func (r *Run) wire() {
	const spareShare = 4
	var shares []uint16
	for i, w := range r.workers {
		r.graph.Wire(w)
		for _, s := range r.sinks[:len(r.graph.Sinks)] {
			if s.taker != nil {
				w.addHerald(s)
			}
		}
		for _, f := range w.feeds {
			if f.onInvalid == nil {
				name := f.source.Name + ".invalid"
				aside := NewOutput(w, name, Codec[stream.Invalid]{JSON: appendInvalid})
				f.onInvalid = func(row *stream.Invalid) { w.Tap(name, row); aside.Put(row) }
			}
		}
		share := 1
		if i >= len(r.partitions) {
			share = spareShare
		}
		shares = append(shares, slices.Repeat([]uint16{uint16(i)}, share)...)
	}
	for group := range r.owners {
		if r.owners[group] = shares[len(shares)-1-group*len(shares)/state.Groups]; r.Shard != nil {
			r.owners[group] = uint16(ShardOf(group, r.Shard.Count))
		}
	}
	r.align()
}

func (w *Worker) newPort(l *link, workers int) *Port {
	p := &Port{Row: &w.Row, worker: w, link: l, outgoing: make([]queue, workers), frontier: l.frontier, done: l.frontier}
	p.feeds, p.upstream = w.inputs(l.Inputs)
	return p
}

// inputs returns the worker's shares of the named sources and steps.
func (w *Worker) inputs(names []string) (feeds []*feed, ports []*Port) {
	for _, f := range w.feeds {
		if slices.Contains(names, f.source.Name) {
			feeds = append(feeds, f)
		}
	}
	for _, p := range w.ports {
		if slices.Contains(names, p.link.Name) {
			ports = append(ports, p)
		}
	}
	return feeds, ports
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
				l := &lane{worker: w}
				l.measure(false)
				w.lanes, lanes[name] = append(w.lanes, l), append(lanes[name], l)
			}
		}
		for j, w := range r.workers {
			w.feeds[i].lane = lanes[name][j]
			lanes[name][j].feeds = append(lanes[name][j].feeds, w.feeds[i])
			if name != s.Name {
				w.feeds[i].lane.peers = lanes[name]
			}
		}
	}
}
