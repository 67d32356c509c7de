package engine

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// readManifest returns that of the stored checkpoint, or an empty one, after checking that this job can go on from it.
func (r *Run) readManifest() (*manifest, error) {
	m := &manifest{}
	if r.Store == nil || r.Store.Latest() == 0 {
		return m, nil
	}
	r.checkpoints = r.Store.Latest()
	err := r.Store.Scan(manifestKey, func(_, value []byte) error { return json.Unmarshal(value, m) })
	switch {
	case m.Version > formatVersion:
		return nil, fmt.Errorf("the state has format %d, and this build reads up to %d; run a job built with a newer streamgen", m.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("reading the checkpoint: %w", err)
	case m.Job != r.graph.Name:
		return nil, fmt.Errorf("the state folder is that of the job %q; give this job its own with --state", m.Job)
	case m.Batch != r.Batch:
		return nil, errors.New("the state is from a run that differs in --batch, so other windows have fired; run as before, or with another --state")
	}
	for _, step := range r.graph.Steps {
		if saved, ok := m.Steps[step.Name]; ok && saved.Layout != step.Layout && !r.isReset(step.Name) {
			err = errors.Join(err, fmt.Errorf("stream %s has changed its input, key, window or aggregates, so its stored state no longer fits.\n"+
				"Undo the change, or drop that state with --reset %[1]s", step.Name))
		}
	}
	return m, err
}

func (r *Run) isReset(name string) bool { return slices.Contains(r.Reset, name) }

// restore hands the stored state to its owners, and drops what belongs to streams and sinks that are gone.
func (r *Run) restore(m *manifest) error {
	for _, name := range slices.Sorted(maps.Keys(m.Steps)) {
		if !slices.ContainsFunc(r.links, func(l *link) bool { return l.Name == name && l.Layout == m.Steps[name].Layout }) {
			r.Log.Warn("dropping the state of a stream that was removed or reset", "stream", name)
			r.delta.Add(checkpoint.DeletePrefix, []byte(statePrefix(name)), nil)
			delete(m.Steps, name)
		}
	}
	for _, l := range r.links {
		saved, ok := m.Steps[l.Name]
		if !ok { // it has missed all that was read before
			l.withheld = r.workers[0].ports[l.index].latestInput()
			continue
		}
		l.withheld = saved.Withheld
		if err := r.restoreStep(l, saved.Done); err != nil {
			return fmt.Errorf("restoring stream %s: %w", l.Name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Sinks)) {
		if err := r.restoreRows(name, m.Sinks[name].Form); err != nil {
			return fmt.Errorf("sink %s: %w", name, err)
		}
	}
	return nil
}

// latestInput returns the latest time of any event that the step's sources have read.
func (p *Port) latestInput() eventtime.Time {
	latest := eventtime.Min
	for _, f := range p.feeds {
		latest = max(latest, f.source.latest)
	}
	for _, up := range p.upstream {
		latest = max(latest, up.latestInput().Add(up.link.Reach))
	}
	return latest
}

func (r *Run) restoreStep(l *link, done eventtime.Time) error {
	l.frontier.Mark = eventtime.Mark(done.Add(l.Holds))
	for _, w := range r.workers {
		p := w.ports[l.index]
		p.frontier, p.done.Mark = l.frontier, eventtime.Mark(done)
	}
	prefix := statePrefix(l.Name)
	return r.Store.Scan(prefix, func(key, value []byte) error {
		if len(value) == 0 || value[0] >= state.Groups {
			return binwire.ErrCorrupt
		}
		w, c := r.workers[r.owners[value[0]]], binwire.Read(value[1:])
		if err := w.guard(func() { w.ports[l.index].operator.Load(keywire.Reader(Text(key[len(prefix):])), &c) }); err != nil {
			return err
		}
		if c.Err() == nil && len(c.Bytes) > 0 {
			return binwire.ErrCorrupt
		}
		return c.Err()
	})
}

// restoreRows queues the rows that the last run stored for a sink, but may not have written.
func (r *Run) restoreRows(name, form string) error {
	var stored []delivery
	prefix := rowsPrefix(name)
	err := r.Store.Scan(prefix, func(key, chunk []byte) error {
		if number := binary.BigEndian.Uint64(key[len(prefix):]); len(stored) == 0 || stored[len(stored)-1].checkpoint != number {
			stored = append(stored, delivery{checkpoint: number})
		}
		last := &stored[len(stored)-1]
		last.rows = append(last.rows, bytes.Clone(chunk))
		return nil
	})
	if err != nil || len(stored) == 0 {
		return err
	}
	switch i := slices.IndexFunc(r.sinks, func(s *sink) bool { return s.Name == name }); {
	case i >= 0 && r.sinks[i].form() == form:
		for _, d := range stored {
			r.outboxBytes.Add(sizeOf(d.rows))
			r.sinks[i].noteStored(d.rows)
			r.sinks[i].enqueue(d)
		}
	case i >= 0 && !r.isReset(name):
		return fmt.Errorf("its connector or columns have changed, but the state holds rows that it has yet to get.\n"+
			"Run the job as it was until they are written, or drop them with --reset %s", name)
	default:
		r.Log.Warn("dropping the unwritten rows of a sink that was removed or reset", "sink", name)
		r.delta.Add(checkpoint.DeletePrefix, []byte(prefix), nil)
	}
	return nil
}

func sizeOf(rows connector.Rows) (size int64) {
	for _, chunk := range rows {
		size += int64(cap(chunk))
	}
	return size
}
