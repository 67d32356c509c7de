package join

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// A storedEvent does not say whether it has a partner, so it never has to be written again.
type storedEvent struct {
	right        bool
	time, expiry eventtime.Time
	key          string
	body         []byte
}

func (e *storedEvent) code(c *binwire.Coder) {
	binwire.Bool(c, &e.right)
	binwire.Int(c, &e.time)
	binwire.Int(c, &e.expiry)
	binwire.String(c, &e.key)
	binwire.Blob(c, &e.body)
}

// Save implements engine.Operator.
func (j *Interval[L, R]) Save(s *engine.Saver) {
	w := j.fired()
	for side := range j.buffers {
		b := &j.buffers[side]
		for r, _, next := b.Next(b.saved); r != nil; r, _, next = b.Next(next) {
			j.store(side, r, w)
		}
		b.saved = b.End()
	}
	j.journal.Save(s, keyed.Own, w)
	j.Line.Save(s)
}

func (j *Interval[L, R]) store(side int, r *state.Record, w eventtime.Time) {
	if until := r.Expiry.Add(j.buffers[side].linger); until > w {
		event := storedEvent{side == 1, r.Time, r.Expiry, r.Key(), r.Body()}
		event.code(j.journal.Add(state.KeyOf(event.key).Group(), until, w))
	}
}

// Load implements engine.Operator.
func (j *Interval[L, R]) Load(key keywire.Reader, c *binwire.Coder) {
	if kind := keyed.Kind(key.Int()); kind != keyed.Own {
		j.Line.Load(kind, key, c)
		return
	}
	j.journal.Load(key)
	var run []storedEvent
	events := binwire.Borrow(c.Bytes)
	for len(events.Bytes) > 0 {
		run = append(run, storedEvent{})
		if run[len(run)-1].code(&events); len(run) == keyed.SliceEvents || len(events.Bytes) == 0 {
			j.restore(run)
			run = run[:0]
		}
	}
	c.Bytes = nil
	c.Fail(events.Err())
}

func (e *storedEvent) side() int {
	if e.right {
		return 1
	}
	return 0
}

// restore takes a run of events, since their partners on disk are quicker to look up together.
func (j *Interval[L, R]) restore(run []storedEvent) {
	w, outer := j.fired(), j.buffers[0].outer || j.buffers[1].outer
	run = slices.DeleteFunc(run, func(e storedEvent) bool { return e.expiry.Add(j.buffers[e.side()].linger) <= w })
	if outer {
		for _, event := range run {
			j.want(event.side(), state.KeyOf(event.key), event.time)
		}
		j.recall()
		defer j.putBack()
	}
	for _, event := range run {
		b, key := &j.buffers[event.side()], state.KeyOf(event.key)
		paired := outer && len(j.partners(event.side(), key, event.time, w)) > 0
		if r := b.Add(key, event.time, event.expiry, event.body); paired || event.expiry <= w {
			r.Mark()
		}
		b.saved = b.End()
		b.fit(w)
	}
}
