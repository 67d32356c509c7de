package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/state"
)

// Save stores the events that wait. Those of a sorted line are many, since each waits for the bound, so each is stored only once.
func (l *Line) Save(s *engine.Saver) {
	if !l.inbox.sorted {
		l.rewrite(s)
		return
	}
	done := l.port.Done()
	for i := range l.inbox.runs {
		r := &l.inbox.runs[i]
		for c := r.cursor; c.at < r.end && !r.saved; c.at++ {
			l.store(l.journal.Add(state.KeyOf(c.key()).Group(), c.items[c.at].Time+1, done), c)
		}
		r.saved = true
	}
	l.journal.Save(s, waitingSorted, done)
}

func (l *Line) rewrite(s *engine.Saver) {
	prefix := func() {
		s.Key.Int(int64(waiting))
		s.Key.Int(int64(l.port.Index()))
	}
	switch first := !l.inbox.saved; {
	case first && l.port.Index() == 0: // the last run may have had other workers. This one's changes are applied first
		s.Key.Int(int64(waiting))
		s.DeletePrefix()
	case l.inbox.changed:
		prefix()
		s.DeletePrefix()
	case !first:
		return
	}
	l.inbox.saved, l.inbox.changed = true, false

	var groups [state.Groups]binwire.Coder
	for _, r := range l.inbox.runs {
		for c := r.cursor; c.at < r.end; c.at++ {
			l.store(&groups[state.KeyOf(c.key()).Group()], c)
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

// Load takes back an entry that Save stored, whose kind has been read.
func (l *Line) Load(kind Kind, key keywire.Reader, c *binwire.Coder) {
	if kind == waitingSorted {
		l.journal.Load(key)
	}
	var layout string
	binwire.String(c, &layout)
	p := &parcel{}
	for len(c.Bytes) > 0 {
		var event storedEvent
		event.code(c)
		switch {
		case kind == waitingSorted && event.Time < l.port.Done(), l.port.IsSkipped(event.Stamp):
		case event.tag == Whole && layout != l.layout:
			c.Fail(l.port.GiveUp("its input's struct has changed, and the state holds events that have the old one"))
		default:
			p.end(append(p.begin(&event.Row, event.key, event.tag), event.bytes...))
		}
	}
	p.stored = true
	l.inbox.add(p)
}
