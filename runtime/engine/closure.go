package engine

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A closure follows which windows a live job will never write to a sink again, so that a backfill may.
// That a window has closed is not enough: a restart writes again whatever rows the checkpoint still holds.
type closure struct {
	begun  bool
	closed eventtime.Time // at the last snapshot
	stored []storedRows   // oldest first
}

// storedRows are those of one checkpoint. All are of windows that end after a time.
type storedRows struct {
	checkpoint uint64
	after      eventtime.Time
}

// noteClosed works out how far a sink's windows are closed once the snapshot is stored. It needs the sink's lock.
func (snap *Snapshot) noteClosed(s *sink) {
	if s.Window == nil {
		return
	}
	c, r := &s.closure, snap.run
	if !c.begun {
		c.begun, c.closed = true, eventtime.Min
		for _, restored := range s.queue {
			c.stored = append(c.stored, storedRows{restored.checkpoint, eventtime.Min})
		}
	}
	c.stored = slices.DeleteFunc(c.stored, func(rows storedRows) bool {
		return rows.checkpoint == 0 || slices.Contains(s.delivered, rows.checkpoint)
	})
	if len(s.outbox) > 0 {
		c.stored = append(c.stored, storedRows{snap.number, c.closed})
	}
	c.closed = eventtime.Max
	for _, l := range r.links {
		if l.Name == s.Window.Step {
			c.closed = min(c.closed, r.doneBy(l).Add(-l.Windows.Lateness()))
		} else if slices.Contains(s.Inputs, l.Name) { // a lookup after the windows may still hold their rows
			c.closed = min(c.closed, r.doneBy(l))
		}
	}
	if snap.closed == nil {
		snap.closed = map[string]eventtime.Time{}
	}
	if snap.closed[s.Name] = c.closed; len(c.stored) > 0 {
		snap.closed[s.Name] = c.stored[0].after
	}
}

func (snap *Snapshot) publishClosed(s *source) {
	if publisher, ok := s.input.(connector.Publisher); ok {
		publisher.Publish(snap.closed)
	}
}
