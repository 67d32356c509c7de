package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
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
	m, err := &manifest{}, error(nil)
	switch {
	case r.Running != nil:
		m, err = decodeManifest(r.Running)
	case r.Store != nil && r.Store.Latest() > 0:
		r.checkpoints = r.Store.Latest()
		m, err = loadManifest(r.Store)
	default:
		return r.takeOver(m)
	}
	switch {
	case err != nil:
		return nil, err
	case m.Job != r.graph.Name:
		return nil, fmt.Errorf("the state folder is that of the job %q; give this job its own with --state", m.Job)
	case m.Batch != r.Batch:
		return nil, errors.New("the state is from a run that differs in --batch, so other windows have fired; run as before, or with another --state")
	}
	if m, err = r.takeOver(m); r.Running != nil {
		return &manifest{}, err // an outline has nothing to restore
	}
	return m, err
}

func (r *Run) isReset(name string) bool { return slices.Contains(r.Reset, name) }

// restore hands the stored state to its owners.
func (r *Run) restore(m *manifest) error {
	for _, l := range r.links {
		saved, ok := m.Steps[l.Name]
		if !ok { // it has missed all that was read before
			l.withheld = r.workers[0].ports[l.index].latestInput()
			continue
		}
		if r.DryRun && m.surelyFits[l.Name] { // reading it through finds any damage
			if _, err := countState(r.Store, r.storedStep(l.Name)); err != nil {
				return err
			}
			continue
		}
		l.withheld, l.formerLayouts = saved.Withheld, saved.Formerly
		if err := r.restoreStep(l, saved); err != nil {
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

func (r *Run) restoreStep(l *link, saved savedStep) error {
	l.frontier.Mark = eventtime.Mark(*cmp.Or(saved.Frontier, new(saved.Done.Add(l.Holds))))
	for _, w := range r.workers {
		p := w.ports[l.index]
		p.frontier, p.done.Mark = l.frontier, eventtime.Mark(saved.Done)
		p.Wake()
	}
	prefix := statePrefix(r.storedStep(l.Name))
	return r.Store.Scan(prefix, func(key, value []byte) error {
		if len(value) == 0 || value[0] >= state.Groups && r.Shard == nil {
			return binwire.ErrCorrupt
		}
		w, c := r.workerOf(value[0]), binwire.Read(value[1:])
		if err := w.guard(func() {
			w.ports[l.index].operator.Load(keywire.Reader(Text(key[len(prefix):])), &c)
			w.grow(loadGrowth + 4*len(value))
		}); err != nil {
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
	prefix := rowsPrefix(r.storedSink(name))
	err := r.Store.Scan(prefix, func(key, chunk []byte) error {
		if !connector.IsWhole(chunk) {
			return binwire.ErrCorrupt
		}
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
	case r.sinks[i].form() == form:
		for _, d := range stored {
			r.outboxBytes.Add(sizeOf(d.rows))
			r.sinks[i].noteStored(d.rows)
			r.sinks[i].enqueue(d)
		}
	case !r.isReset(name):
		return fmt.Errorf("its connector or columns have changed, but the state holds rows that it has yet to get.\n"+
			"Run the job as it was until they are written, or drop them with --reset %s", name)
	default:
		r.Log.Warn("dropping the unwritten rows of a sink that was reset", "sink", name)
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
