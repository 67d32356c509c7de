package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Save stores the events that wait. Those of a sorted line are many, since each waits for the bound,
// so each is stored only once. So are those that have been spilled.
func (l *Line) Save(s *engine.Saver) {
	if l.inbox.sorted {
		l.journalRuns()
	} else {
		l.rewrite(s)
	}
	l.journal.Save(s, journaled, l.released())
}

// journalUntil returns the frontier from which the journal no longer vouches for an event.
// A line that is not sorted gives out some of the events of one watermark before others, so those are left to rewrite.
func (l *Line) journalUntil(it *item) eventtime.Time {
	if l.inbox.sorted {
		return it.Time + 1
	}
	return it.Stamp.W
}

func (l *Line) journalRuns() {
	released := l.released()
	for i := range l.inbox.runs {
		r := &l.inbox.runs[i]
		for c := r.cursor; c.at < r.end && !r.saved; c.at++ {
			if until := l.journalUntil(&c.items[c.at]); until > released {
				l.store(l.journal.Add(state.KeyOf(c.key()).Group(), until, released), c)
			}
		}
		r.saved = true
	}
}

func (l *Line) rewrite(s *engine.Saver) {
	prefix := func() {
		s.Key.Int(int64(waiting))
		s.Key.Int(int64(l.port.Index()))
	}
	switch first := !l.inbox.saved; {
	case first && l.port.IsFirst(): // the last run may have had other workers. This one's changes are applied first
		s.Key.Int(int64(waiting))
		s.DeletePrefix()
	case l.inbox.changed || len(l.journal.panes) > 0:
		prefix()
		s.DeletePrefix()
	case !first:
		return
	}
	l.inbox.saved, l.inbox.changed = true, false

	var groups [state.Groups]binwire.Coder
	for _, r := range l.inbox.runs {
		for c := r.cursor; c.at < r.end; c.at++ {
			if !r.saved || l.journalUntil(&c.items[c.at]) <= l.released() {
				l.store(&groups[state.KeyOf(c.key()).Group()], c)
			}
		}
	}
	for group := range groups {
		if events := groups[group].Bytes; len(events) > 0 {
			prefix()
			s.Key.Int(int64(group))
			s.Put(group, func(c *binwire.Coder) { c.Bytes = append(c.Bytes, events...) })
		}
	}
}

// store adds an event to an entry, which begins with their layout.
func (l *Line) store(entry *binwire.Coder, at cursor) {
	if len(entry.Bytes) == 0 {
		binwire.String(entry, &l.layout)
	}
	event := storedEvent{at.items[at.at], at.key(), engine.Text(at.body())}
	event.code(entry)
}

type storedEvent struct {
	item
	key, bytes string
}

func (e *storedEvent) code(c *binwire.Coder) {
	binwire.Int(c, &e.Time)
	binwire.Stamp(c, &e.Stamp)
	binwire.Int(c, &e.tag)
	binwire.String(c, &e.key)
	binwire.String(c, &e.bytes)
}

func (e *storedEvent) addTo(p *parcel) { p.end(append(p.begin(&e.Row, e.key, e.tag), e.bytes...)) }

// Load takes back an entry that Save stored, whose kind has been read.
func (l *Line) Load(kind Kind, key keywire.Reader, c *binwire.Coder) {
	if kind == journaled {
		l.journal.Load(key)
	}
	p := &parcel{stored: kind == journaled}
	l.read(p, c, func(it *item) bool { return kind != journaled || l.journalUntil(it) > l.released() })
	l.inbox.add(p)
}

// read adds to a parcel those of an entry's events that are still wanted.
func (l *Line) read(p *parcel, from *binwire.Coder, wanted func(*item) bool) {
	c := binwire.Borrow(from.Bytes)
	var layout string
	for binwire.String(&c, &layout); len(c.Bytes) > 0; {
		var event storedEvent
		event.code(&c)
		switch {
		case !wanted(&event.item) || l.port.IsSkipped(event.Stamp):
		case event.tag == Whole && layout != l.layout:
			c.Fail(l.port.GiveUp("its input's struct has changed, and the state holds events that have the old one"))
		default:
			event.addTo(p)
		}
	}
	from.Bytes = nil
	from.Fail(c.Err())
}

// Export implements engine.Operator.
func (l *Line) Export(sent engine.Parcel, _ int, c *binwire.Coder) {
	p := sent.(*parcel)
	for at := range p.items {
		l.store(c, cursor{p, at})
	}
	p.items, p.bytes = p.items[:0], p.bytes[:0]
	l.port.Recycle(p)
}

// Import implements engine.Operator.
func (l *Line) Import(c *binwire.Coder) {
	p := newParcel(l.port)
	l.read(p, c, func(*item) bool { return true })
	l.port.Send(l.port.Index(), p, len(p.items))
}
