package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A store holds each key's state and alarm.
type store[V any] struct {
	table   state.Table[slot[V]]
	alarms  state.Alarms
	alarmed bool
	deleted binwire.Coder // the stored keys that have gone since the last checkpoint
}

type slot[V any] struct {
	value V
	saved bool
}

func (s *store[V]) at(key state.Key) (int, *V) {
	index := s.table.Index(key)
	return index, &s.table.Value(index).value
}

func (s *store[V]) entry(index int) (state.Key, *V) {
	s.table.Touch(index)
	key, slot := s.table.Entry(index)
	return key, &slot.value
}

func (s *store[V]) update(index int, alarm eventtime.Time, keep bool) {
	if s.alarmed {
		s.alarms.Set(index, alarm)
	}
	if keep {
		return
	}
	if key, slot := s.table.Entry(index); slot.saved {
		text := key.Text()
		binwire.String(&s.deleted, &text)
	}
	if s.table.Delete(index); s.alarmed {
		s.alarms.Delete(index)
	}
}

// The kinds of entry that an Exchange stores, each the first part of a key.
const (
	keyState = iota // then the key
	waiting         // then the worker that stored it, and the key group
)

// Save implements engine.Operator.
func (x *Exchange[T, V]) Save(s *engine.Saver) {
	for deleted := binwire.Borrow(x.keys.deleted.Bytes); len(deleted.Bytes) > 0; {
		var key string
		binwire.String(&deleted, &key)
		s.Key.Int(keyState)
		s.Key.Rest(key)
		s.Delete()
	}
	x.keys.deleted.Bytes = nil
	for key, slot := range x.keys.table.Changed {
		s.Key.Int(keyState)
		s.Key.Rest(key.Text())
		s.Put(key.Group(), func(c *binwire.Coder) { x.step.Code(&slot.value, c) })
		slot.saved = true
	}
	x.saveInbox(s)
}

func (x *Exchange[T, V]) saveInbox(s *engine.Saver) {
	prefix := func() {
		s.Key.Int(waiting)
		s.Key.Int(int64(x.port.Index()))
	}
	switch first := !x.inbox.saved; {
	case first && x.port.Index() == 0: // the last run may have had other workers. This one's changes are applied first
		s.Key.Int(waiting)
		s.DeletePrefix()
	case x.inbox.changed:
		prefix()
		s.DeletePrefix()
	case !first:
		return
	}
	x.inbox.saved, x.inbox.changed = true, false

	var groups [state.Groups][]cursor
	for _, r := range x.inbox.runs {
		for c := r.cursor; c.at < r.end; c.at++ {
			group := state.KeyOf(c.key()).Group()
			groups[group] = append(groups[group], c)
		}
	}
	for group, cursors := range groups {
		if len(cursors) == 0 {
			continue
		}
		prefix()
		s.Key.Int(int64(group))
		s.Put(group, func(c *binwire.Coder) {
			binwire.String(c, &x.events.Layout)
			for _, at := range cursors {
				event := storedEvent{at.items[at.at], at.key(), engine.Text(at.body())}
				event.code(c)
			}
		})
	}
}

type storedEvent struct {
	item
	key, bytes string
}

func (e *storedEvent) code(c *binwire.Coder) {
	binwire.Int(c, &e.Time)
	binwire.Stamp(c, &e.Stamp)
	binwire.Bool(c, &e.whole)
	binwire.String(c, &e.key)
	binwire.String(c, &e.bytes)
}

// Load implements engine.Operator.
func (x *Exchange[T, V]) Load(key keywire.Reader, c *binwire.Coder) {
	if key.Int() == keyState {
		k := state.KeyOf(string(key))
		slot := x.keys.table.Load(k)
		slot.saved = true
		x.keys.update(x.keys.table.Len()-1, x.step.Code(&slot.value, c), true)
		return
	}
	var layout string
	binwire.String(c, &layout)
	p := &parcel{}
	for len(c.Bytes) > 0 {
		var event storedEvent
		event.code(c)
		switch {
		case x.port.IsSkipped(event.Stamp):
		case event.whole && layout != x.events.Layout:
			c.Fail(x.port.GiveUp("its input's struct has changed, and the state holds events that have the old one"))
		default:
			p.bytes = append(p.begin(&event.Row, event.key, event.whole), event.bytes...)
		}
	}
	x.inbox.add(p)
}
