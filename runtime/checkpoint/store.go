// Package checkpoint stores a job's state: a sorted map of bytes that moves from one checkpoint to the next atomically.
package checkpoint

import (
	"encoding/binary"
	"iter"
)

// A Store holds exactly one checkpoint. One goroutine uses it at a time.
type Store interface {
	// ID is drawn at random when the store is created, and tells this job's history from another's.
	ID() string
	// Latest is the number of the checkpoint that it holds, or 0.
	Latest() uint64
	// Scan calls each for the keys with a prefix, in order. The bytes are valid during the call.
	Scan(prefix string, each func(key, value []byte) error) error
	// Commit durably applies the deltas, in order, as checkpoint Latest()+1. After an error the store must be reopened.
	Commit(deltas ...*Delta) error
	Close() error
}

// A Delta is a list of changes. Its zero value is empty.
type Delta struct{ bytes []byte }

// A Change is one item of a Delta.
type Change struct {
	Op         Op
	Key, Value []byte
}

// An Op is a kind of Change.
type Op byte

// The kinds of Change.
const (
	Put Op = iota
	Delete
	DeletePrefix
)

// Add appends a change, copying its bytes.
func (d *Delta) Add(op Op, key, value []byte) {
	d.bytes = binary.AppendUvarint(binary.AppendUvarint(append(d.bytes, byte(op)), uint64(len(key))), uint64(len(value)))
	d.bytes = append(append(d.bytes, key...), value...)
}

// Size returns the number of bytes that the changes take.
func (d *Delta) Size() int { return len(d.bytes) }

// Reset empties the delta. It keeps its memory, unless that is what a burst needed and most of it went unused.
func (d *Delta) Reset() {
	if cap(d.bytes) > 4<<20 && len(d.bytes) < cap(d.bytes)/16 {
		d.bytes = nil
	}
	d.bytes = d.bytes[:0]
}

// Bytes returns the changes in their encoding, which is part of the format of the files at a url.
func (d *Delta) Bytes() []byte { return d.bytes }

// DeltaOf returns the delta that had these Bytes, without copying them.
func DeltaOf(bytes []byte) *Delta { return &Delta{bytes} }

// At returns the change at an offset in Bytes, and the offset of the next.
func (d *Delta) At(offset int) (change Change, next int) {
	rest := d.bytes[offset:]
	keySize, a := binary.Uvarint(rest[1:])
	valueSize, b := binary.Uvarint(rest[1+a:])
	body := rest[1+a+b:]
	return Change{Op(rest[0]), body[:keySize], body[keySize : keySize+valueSize]}, offset + 1 + a + b + int(keySize+valueSize)
}

// All yields the changes in order.
func (d *Delta) All() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for offset := 0; offset < len(d.bytes); {
			var change Change
			if change, offset = d.At(offset); !yield(change) {
				return
			}
		}
	}
}
