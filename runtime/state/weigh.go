package state

import (
	"math/bits"
	"unsafe"
)

// Claim is Footprint, with the room that the table is about to grow by.
func (t *Table[V]) Claim() int {
	if len(t.entries) == 0 {
		return 0
	}
	const step = 1 << 14 // of keys, between two looks
	if room := cap(t.entries) - len(t.entries); room < min(cap(t.entries)/8, step) {
		return t.Footprint() + t.Size()
	}
	return t.Footprint()
}

// Unsaved estimates the memory of the entries that Changed would yield.
func (t *Table[V]) Unsaved() int {
	changed := Sum(min(len(t.changed), (t.Len()+63)/64), 64, func(i int) int { return bits.OnesCount64(t.changed[i]) })
	if changed == 0 {
		return 0
	}
	return changed * (int(unsafe.Sizeof(entry[V]{})) + 16 + (len(t.arena)+t.pointedTo())/t.Len())
}

// HasChanged reports whether Changed would yield the entry at an index.
func (t *Table[V]) HasChanged(index int) bool {
	return t.Tracked && t.changed[index/64]>>(index%64)&1 == 1
}

// Trim gives back memory after many deletes.
func (t *Table[V]) Trim() {
	switch {
	case len(t.entries) == 0:
		*t = Table[V]{Hot: t.Hot, Tracked: t.Tracked}
	case len(t.slots) > 64 && len(t.entries) < cap(t.entries)*3/8:
		t.resize(len(t.slots) / 2)
	}
	if t.garbage > len(t.arena)/8 {
		t.compact()
	}
}

// Weight returns the bytes of memory that the log's records take.
func (l *Log) Weight() int {
	if l.count == 0 {
		return 0
	}
	return l.Size() - logChunk*len(l.spares)
}

// Shed frees about a quarter of the records, the oldest, after showing each to visit.
func (l *Log) Shed(visit func(*Record, Position)) {
	end := l.first + Position((len(l.chunks)+3)/4*logChunk)
	for r, at, next := l.Next(0); r != nil && at < end; r, at, next = l.Next(next) {
		visit(r, at)
	}
	l.spares, l.sheds = nil, true
	for l.first < end {
		l.dropChunk()
	}
}
