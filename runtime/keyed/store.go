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
	KeyState      Kind = iota // then the key
	waiting                   // then the worker that stored it, and the key group
	waitingSorted             // then as a Journal has it
	Own                       // the step's to define
)

// A Store holds each key's state and alarm.
type Store[V any] struct {
	kind    Kind
	table   state.Table[slot[V]]
	alarms  state.Alarms
	alarmed bool
	deleted binwire.Coder // the stored keys that have gone since the last checkpoint
}

type slot[V any] struct {
	value V
	saved bool
}

// NewStore returns an empty store, whose entries are of the given kind.
func NewStore[V any](port *engine.Port, kind Kind) Store[V] {
	return Store[V]{kind: kind, table: state.Table[slot[V]]{Tracked: port.Saves()}}
}

// Warm loads what the keys will need into the CPU's cache.
func (s *Store[V]) Warm(keys []state.Key) { s.table.Warm(keys) }

// At returns the key's state to be changed, adding it if need be, and its index.
func (s *Store[V]) At(key state.Key) (int, *V) {
	index := s.table.Index(key)
	return index, &s.table.Value(index).value
}

// Find returns the key's state to be read, or nil.
func (s *Store[V]) Find(key state.Key) *V {
	if slot := s.table.Find(key); slot != nil {
		return &slot.value
	}
	return nil
}

func (s *Store[V]) entry(index int) (state.Key, *V) {
	s.table.Touch(index)
	key, slot := s.table.Entry(index)
	return key, &slot.value
}

func (s *Store[V]) update(index int, alarm eventtime.Time, keep bool) {
	if s.alarmed {
		s.alarms.Set(index, alarm)
	}
	if !keep {
		s.Delete(index)
	}
}

// Delete removes the key at an index.
func (s *Store[V]) Delete(index int) {
	if key, slot := s.table.Entry(index); slot.saved {
		text := key.Text()
		binwire.String(&s.deleted, &text)
	}
	if s.table.Delete(index); s.alarmed {
		s.alarms.Delete(index)
	}
}

// Save stores the keys that have changed or gone.
func (s *Store[V]) Save(to *engine.Saver, code binwire.Func[V]) {
	for deleted := binwire.Borrow(s.deleted.Bytes); len(deleted.Bytes) > 0; {
		var key string
		binwire.String(&deleted, &key)
		to.Key.Int(int64(s.kind))
		to.Key.Rest(key)
		to.Delete()
	}
	s.deleted.Bytes = nil
	for key, slot := range s.table.Changed {
		to.Key.Int(int64(s.kind))
		to.Key.Rest(key.Text())
		to.Put(key.Group(), func(c *binwire.Coder) { code(c, &slot.value) })
		slot.saved = true
	}
}

// Load adds a stored key, whose kind has been read, and returns its state to be filled in.
func (s *Store[V]) Load(key keywire.Reader) *V {
	slot := s.table.Load(state.KeyOf(string(key)))
	slot.saved = true
	return &slot.value
}
