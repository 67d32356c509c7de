package state

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// A Set holds different strings. Its zero value is empty.
//
// Short strings lie in the slots, so finding one visits one place in memory. A set that has outgrown the CPU's
// cache lets new strings queue up and then loads all their slots at once, so it waits for memory once for many.
type Set struct {
	slots   []member // open addressing
	n       int
	arena   []byte // long strings, each after its length: those in the slots, then those in the queue
	kept    int    // where the queue's begin
	queue   []queued
	touched byte // keeps the loads that warm the cache from being optimized away
}

// A member is the two words of a Key, with the occupied bit set. A long one has its offset in the arena in place of its length.
type member = entry[struct{}]

type queued struct{ lo, hi, hash uint64 }

const (
	occupied    = 0x40 << kindShift // tells the empty string from an empty slot
	cachedSlots = 1 << 13
	queueLength = 64
)

// Add adds a copy of text, unless it is there.
func (s *Set) Add(text string) {
	var q queued
	if isWithinReach(text) {
		q.lo, q.hi = shortWords(len(text), (*[16]byte)(unsafe.Pointer(unsafe.StringData(text))))
		q.hash = hashWords(q.lo, q.hi)
	} else if k := KeyOf(text); k.hi < longKey {
		q = queued{k.lo, k.hi, k.hash}
	} else {
		q = queued{k.lo, s.store(text), k.hash}
	}
	q.hi |= occupied
	if len(s.slots) <= cachedSlots {
		s.insert(q)
		s.arena = s.arena[:s.kept]
	} else if s.queue = append(s.queue, q); len(s.queue) == queueLength {
		s.drain()
	}
}

// store puts a long string at the end of the arena, and returns the high word of its member.
func (s *Set) store(text string) uint64 {
	offset := len(s.arena)
	if need := offset + 4 + len(text); need > cap(s.arena) {
		s.arena = append(makeHuge[byte](0, max(2*need, 128)), s.arena...)
	}
	s.arena = append(binary.LittleEndian.AppendUint32(s.arena, uint32(len(text))), text...)
	return longKey | uint64(offset)
}

// record returns a long member's length and text.
func (s *Set) record(hi uint64) []byte {
	rest := s.arena[hi-longKey:]
	return rest[:4+binary.LittleEndian.Uint32(rest)]
}

func (s *Set) drain() {
	mask, sum := uint64(len(s.slots)-1), byte(0)
	for _, q := range s.queue {
		sum += s.slots[q.hash&mask].key[0] + s.slots[(q.hash+1)&mask].key[0]
	}
	if len(s.arena) > s.kept {
		for _, q := range s.queue {
			if _, hi := s.slots[q.hash&mask].words(); hi >= longKey {
				sum += s.arena[hi-longKey] + s.arena[hi-longKey+4+shortKeyBytes]
			}
		}
	}
	for _, q := range s.queue {
		s.insert(q)
	}
	s.queue, s.arena, s.touched = s.queue[:0], s.arena[:s.kept], sum
}

func (s *Set) insert(q queued) {
	if 8*s.n >= 5*len(s.slots) {
		s.grow()
	}
	mask := uint64(len(s.slots) - 1)
	for i := q.hash & mask; ; i = (i + 1) & mask {
		slot := &s.slots[i]
		lo, hi := slot.words()
		if lo == q.lo && (hi == q.hi || min(hi, q.hi) >= longKey && string(s.record(hi)) == string(s.record(q.hi))) {
			return
		}
		if hi != 0 {
			continue
		}
		if q.hi >= longKey { // it moves down over the queued strings that were duplicates
			size := copy(s.arena[s.kept:], s.record(q.hi))
			q.hi, s.kept = longKey|uint64(s.kept), s.kept+size
		}
		binary.LittleEndian.PutUint64(slot.key[:], q.lo)
		binary.LittleEndian.PutUint64(slot.key[8:], q.hi)
		s.n++
		return
	}
}

func (s *Set) grow() {
	old, size := s.slots, max(2*len(s.slots), 16)
	if size < 256 {
		size = max(4*len(old), 16) // fewer allocations, while they are small
	}
	s.slots = makeHuge[member](size, size)
	mask := uint64(size - 1)
	for j := range old {
		hash, hi := old[j].words()
		if hi == 0 {
			continue
		}
		if hi < longKey {
			hash = hashWords(hash, hi&^occupied)
		}
		i := hash & mask
		for s.slots[i].key[15] != 0 {
			i = (i + 1) & mask
		}
		s.slots[i] = old[j]
	}
}

// Len returns the number of strings.
func (s *Set) Len() int {
	if len(s.queue) > 0 {
		s.drain()
	}
	return s.n
}

// All yields the strings, each valid until the set next changes.
// It leaps from block to block, because in the order of their slots they would pile up in a set that they are added to.
func (s *Set) All(yield func(string) bool) {
	const block, leap = 16, 0x9e3779b1
	if s.Len() == 0 {
		return
	}
	for n := range uint64(len(s.slots) / block) {
		start := n * leap * block & uint64(len(s.slots)-1)
		for i := start; i < start+block; i++ {
			if slot := &s.slots[i]; slot.key[15] != 0 && !yield(s.text(slot)) {
				return
			}
		}
	}
}

func (s *Set) text(m *member) string {
	_, hi := m.words()
	if hi < longKey {
		return unsafe.String(&m.key[0], hi&^occupied>>kindShift)
	}
	text := s.record(hi)[4:]
	return unsafe.String(&text[0], len(text))
}

// Merge adds the strings of another set.
func (s *Set) Merge(from *Set) {
	if from.Len() > 2*s.Len() { // copying is much quicker than adding
		smaller := *s
		*s = Set{slots: append(makeHuge[member](0, len(from.slots)), from.slots...), n: from.n, arena: slices.Clone(from.arena), kept: from.kept}
		from = &smaller
	}
	for text := range from.All {
		s.Add(text)
	}
}
