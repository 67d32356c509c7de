package keyed

import (
	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Kind is the first part of the key of each entry that a step stores.
type Kind int64

// The kinds.
const (
	KeyState  Kind = iota // then the key
	waiting               // then the worker that stored it, and the key group
	journaled             // events that wait, then as a Journal has it
	Own                   // the step's to define
)

// A Store holds each key's state and alarm: in memory or, if it has been spilled, on a shelf.
// A key must be given to Warm before it is used.
type Store[V any] struct {
	// Keyed, if set, fills in what a key says of its state, and returns the key group that it is stored in.
	Keyed func(state.Key, *V) (group int)

	port    *engine.Port
	kind    Kind
	code    Code[V]
	table   state.Table[slot[V]]
	alarms  state.Alarms
	alarmed bool
	deleted binwire.Coder // the stored keys that have gone since the last checkpoint
	cleared bool          // all have
	cold
}

// A Code saves or loads a key's state, and returns its alarm.
type Code[V any] func(v *V, c *binwire.Coder) eventtime.Time

// Unalarmed is the Code of state that has no alarm.
func Unalarmed[V any](code binwire.Func[V]) Code[V] {
	return func(v *V, c *binwire.Coder) eventtime.Time { code(c, v); return eventtime.Max }
}

type slot[V any] struct {
	value V
	usage
	saved bool // a checkpoint has the key
}

// NewStore returns an empty store, whose entries are of the given kind.
func NewStore[V any](port *engine.Port, kind Kind, code Code[V], alarmed bool) Store[V] {
	return Store[V]{port: port, kind: kind, code: code, alarmed: alarmed, table: state.Table[slot[V]]{Tracked: port.Saves()}}
}

// Warm brings what the keys will need into memory, and into the CPU's cache.
func (s *Store[V]) Warm(keys []state.Key) {
	if len(keys) > 0 {
		s.now++
	}
	if s.table.Warm(keys); s.coldKeys > 0 {
		s.recall(keys)
	}
}

// At returns the key's state to be changed, adding it if need be, and its index.
func (s *Store[V]) At(key state.Key) (int, *V) {
	index := s.table.Index(key)
	slot := s.table.Value(index)
	slot.usedAt, slot.touched = s.now, true
	return index, &slot.value
}

// Find returns the key's state to be read, or nil.
func (s *Store[V]) Find(key state.Key) *V {
	if slot := s.table.Find(key); slot != nil {
		slot.usedAt = s.now
		return &slot.value
	}
	return nil
}

// Update sets the alarm of the key at an index, or deletes the key.
func (s *Store[V]) Update(index int, alarm eventtime.Time, keep bool) {
	if s.alarmed {
		s.alarms.Set(index, alarm)
	}
	if !keep {
		s.Delete(index)
	}
}

// Delete removes the key at an index.
func (s *Store[V]) Delete(index int) {
	key, slot := s.table.Entry(index)
	if slot.saved {
		text := key.Text()
		binwire.String(&s.deleted, &text)
	}
	if slot.shelved {
		s.unshelve(key)
	}
	s.forget(index)
}

func (s *Store[V]) forget(index int) {
	if s.table.Delete(index); s.alarmed {
		s.alarms.Delete(index)
	}
}

// Ring gives ring a slice of the keys whose alarms are at w or earlier, and reports whether that was all.
func (s *Store[V]) Ring(w eventtime.Time, ring func(state.Key, *V, eventtime.Time) (alarm eventtime.Time, keep bool)) bool {
	budget := SliceEvents
	for s.alarms.Ring(w, func(index int) bool {
		s.table.Touch(index)
		key, slot := s.table.Entry(index)
		alarm, keep := ring(key, &slot.value, w)
		s.Update(index, alarm, keep)
		budget--
		return budget > 0
	}) {
		if s.coldKeys == 0 || !s.alarmed || !s.recallDue(w, budget) {
			return true
		}
	}
	return false
}

// Clear removes all keys. Every worker must do so between the same two checkpoints, and add none after.
func (s *Store[V]) Clear() {
	if s.shelf != nil {
		s.shelf.Clear()
	}
	s.table, s.alarms, s.deleted, s.cold = state.Table[slot[V]]{Tracked: s.table.Tracked}, state.Alarms{}, binwire.Coder{}, cold{}
	s.cleared = true
}

// Save stores the keys that have changed or gone.
func (s *Store[V]) Save(to *engine.Saver) {
	s.saveDeletes(to)
	for key, slot := range s.table.Changed {
		s.put(to, key, &slot.value, func(c *binwire.Coder) { s.code(&slot.value, c) })
		slot.saved = true
	}
}

func (s *Store[V]) saveDeletes(to *engine.Saver) {
	if s.cleared {
		to.Key.Int(int64(s.kind))
		to.DeletePrefix()
	}
	for deleted := binwire.Borrow(s.deleted.Bytes); len(deleted.Bytes) > 0; {
		var key string
		binwire.String(&deleted, &key)
		to.Key.Int(int64(s.kind))
		to.Key.Rest(key)
		to.Delete()
	}
	s.deleted.Bytes, s.cleared = nil, false
}

func (s *Store[V]) put(to *engine.Saver, key state.Key, v *V, code func(*binwire.Coder)) {
	group := key.Group()
	if s.Keyed != nil {
		group = s.Keyed(key, v)
	}
	to.Key.Int(int64(s.kind))
	to.Key.Rest(key.Text())
	to.Put(group, code)
}

// Load adds a stored key, whose kind has been read.
func (s *Store[V]) Load(key keywire.Reader, c *binwire.Coder) { s.load(state.KeyOf(string(key)), c) }

// load adds a key that is as the checkpoints have it.
func (s *Store[V]) load(key state.Key, c *binwire.Coder) *slot[V] {
	slot := s.table.Load(key)
	slot.saved, slot.usedAt = s.table.Tracked, s.now
	if s.Keyed != nil {
		s.Keyed(key, &slot.value)
	}
	s.Update(s.table.Len()-1, s.code(&slot.value, c), true)
	return slot
}
