package state

import (
	"encoding/binary"
	"unsafe"
)

// A Table maps key bytes to values. Its zero value is empty.
// Pointers to values, and the keys that it hands out, are valid until it next changes.
type Table[V any] struct {
	slots   []uint64 // open addressing: the low half of a key's hash, then its entry's index plus one
	entries []entry[V]
	arena   []byte // long keys, each after its length
	touched uint64 // keeps the loads that warm the cache from being optimized away
}

type entry[V any] struct {
	value V // first, so that an empty one takes no room
	key   [16]byte
}

func (e *entry[V]) words() (lo, hi uint64) {
	return binary.LittleEndian.Uint64(e.key[:]), binary.LittleEndian.Uint64(e.key[8:])
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return len(t.entries) }

// At returns the key's value, adding a zero one if there is none.
func (t *Table[V]) At(k Key) *V {
	if len(t.entries) >= len(t.slots)/2 {
		t.grow()
	}
	mask := uint64(len(t.slots) - 1)
	for i := k.hash & mask; ; i = (i + 1) & mask {
		slot := t.slots[i]
		if slot == 0 {
			t.slots[i] = k.hash<<32 | uint64(len(t.entries)+1)
			return t.add(k)
		}
		if uint32(slot>>32) != uint32(k.hash) {
			continue
		}
		e := &t.entries[uint32(slot)-1]
		if lo, hi := e.words(); lo == k.lo && (hi == k.hi && hi>>kindShift != longKey || t.text(e) == k.text) {
			return &e.value
		}
	}
}

func (t *Table[V]) add(k Key) *V {
	hi := k.hi
	if hi>>kindShift == longKey {
		hi |= uint64(len(t.arena))
		t.arena = append(binary.LittleEndian.AppendUint32(t.arena, uint32(len(k.text))), k.text...)
	}
	t.entries = append(t.entries, entry[V]{})
	e := &t.entries[len(t.entries)-1]
	binary.LittleEndian.PutUint64(e.key[:], k.lo)
	binary.LittleEndian.PutUint64(e.key[8:], hi)
	return &e.value
}

func (t *Table[V]) grow() {
	old := t.slots
	t.slots = make([]uint64, max(2*len(old), 8))
	t.entries = append(make([]entry[V], 0, len(t.slots)/2), t.entries...)
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			i := slot >> 32 & mask
			for t.slots[i] != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = slot
		}
	}
}

// Entry returns the i-th key that was added, and its value.
func (t *Table[V]) Entry(i int) (Key, *V) {
	e := &t.entries[i]
	lo, hi := e.words()
	if hi>>kindShift == longKey {
		return Key{lo, longKey << kindShift, lo, t.text(e)}, &e.value
	}
	return Key{lo, hi, hashWords(lo, hi), unsafe.String(&e.key[0], hi>>kindShift)}, &e.value
}

func (t *Table[V]) text(e *entry[V]) string {
	_, hi := e.words()
	if hi>>kindShift != longKey {
		return unsafe.String(&e.key[0], hi>>kindShift)
	}
	stored := t.arena[hi&(1<<kindShift-1):]
	return unsafe.String(&stored[4], binary.LittleEndian.Uint32(stored))
}

// Merge folds every value of from into the value of the same key in t.
func (t *Table[V]) Merge(from *Table[V], merge func(into, from *V)) {
	const run = 32
	var keys [run]Key
	for start := 0; start < from.Len(); start += run {
		n := min(run, from.Len()-start)
		for i := range n {
			keys[i], _ = from.Entry(start + i)
		}
		t.warm(keys[:n])
		for i := range n {
			merge(t.At(keys[i]), &from.entries[start+i].value)
		}
	}
}

// warm loads what looking up the keys will need. The loads do not depend on each other,
// so a table that outgrows the CPU's caches waits for memory once and not once per key.
func (t *Table[V]) warm(keys []Key) {
	const cachedEntries = 4096
	if len(t.entries) < cachedEntries {
		return
	}
	mask, sum := uint64(len(t.slots)-1), uint64(0)
	for i := range keys {
		sum += t.slots[keys[i].hash&mask]
	}
	for i := range keys {
		index := uint32(t.slots[keys[i].hash&mask])
		e := &t.entries[max(index, 1)-1]
		sum += uint64(e.key[15]) + uint64(*(*byte)(unsafe.Pointer(e)))
	}
	t.touched = sum
}

// Reset empties the table. It keeps its memory unless most of that went unused.
func (t *Table[V]) Reset() {
	if len(t.slots) > 1024 && len(t.entries) < len(t.slots)/64 {
		*t = Table[V]{}
		return
	}
	clear(t.slots)
	clear(t.entries)
	t.entries, t.arena = t.entries[:0], t.arena[:0]
}
