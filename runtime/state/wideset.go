package state

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// A wideSet is the part of a Set whose strings take two words, or more.
type wideSet struct {
	slots []member // open addressing
	n     int
	queue []queued
	arena []byte // long strings, each after its length: those in the slots, then those in the queue
	kept  int    // where the queue's begin
}

// A member is the two words of a Key, with the occupied bit set. A long one has its offset in the arena in place of its length.
type member = entry[struct{}]

type queued struct{ lo, hi, hash uint64 }

func hashOf(lo, hi uint64) uint64 {
	if hi >= longKey {
		return lo
	}
	return hashWords(lo, hi)
}

// store puts a long string at the end of the arena, and returns the high word to add it by.
func (s *wideSet) store(text string) uint64 {
	offset := len(s.arena)
	if need := offset + 4 + len(text); need > cap(s.arena) {
		s.arena = append(makeHuge[byte](0, max(2*need, 128)), s.arena...)
	}
	s.arena = appendLong(s.arena, text)
	return longKey | uint64(offset)
}

// record returns a long member's length and text.
func (s *wideSet) record(hi uint64) []byte {
	rest := s.arena[hi-longKey:]
	return rest[:4+binary.LittleEndian.Uint32(rest)]
}

func (s *wideSet) text(m *member) string {
	_, hi := m.words()
	if hi < longKey {
		return unsafe.String(&m.key[0], hi&^occupied>>kindShift)
	}
	text := s.record(hi)[4:]
	return unsafe.String(&text[0], len(text))
}

func (s *wideSet) add(lo, hi uint64) {
	q := queued{lo, hi, hashOf(lo, hi)}
	if len(s.slots) <= cachedSlots {
		s.insert(q)
		s.arena = s.arena[:s.kept]
		return
	}
	prefetch(unsafe.Pointer(&s.slots[q.hash&uint64(len(s.slots)-1)]))
	if s.queue = append(s.queue, q); len(s.queue) == queueLength {
		s.len()
	}
}

// len empties the queue, and returns the number of strings.
func (s *wideSet) len() int {
	if len(s.arena) > s.kept {
		for _, q := range s.queue {
			if _, hi := s.slots[q.hash&uint64(len(s.slots)-1)].words(); hi >= longKey {
				prefetch(unsafe.Pointer(&s.arena[hi-longKey]))
			}
		}
	}
	for _, q := range s.queue {
		s.insert(q)
	}
	s.queue, s.arena = s.queue[:0], s.arena[:s.kept]
	return s.n
}

func (s *wideSet) insert(q queued) {
	if isCrowded(s.n, len(s.slots)) {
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

func (s *wideSet) grow() {
	old, size, n := s.slots, moreSlots(len(s.slots)), uint(0)
	s.slots = makeHuge[member](size, size)
	for _, m := range old {
		old[n] = m
		n += inUse(m.key[shortKeyBytes])
	}
	mask := uint64(size - 1)
	for j := range old[:n] {
		i := hashOf(old[j].words()) & mask
		for s.slots[i].key[shortKeyBytes] != 0 {
			i = (i + 1) & mask
		}
		s.slots[i] = old[j]
	}
}

func (s *wideSet) members(yield func(*member) bool) {
	s.len()
	for n := range len(s.slots) / blockSlots {
		for ahead, i := blockAt(n+2, len(s.slots)), 0; i < blockSlots; i += 4 {
			prefetch(unsafe.Pointer(&s.slots[ahead+i]))
		}
		block, used := (*[blockSlots]member)(s.slots[blockAt(n, len(s.slots)):]), uint(0)
		for i := range block {
			used |= inUse(block[i].key[shortKeyBytes]) << i
			if _, hi := block[i].words(); hi >= longKey {
				prefetch(unsafe.Pointer(&s.arena[hi-longKey]))
			}
		}
		for ; used != 0; used &= used - 1 {
			if !yield(&block[bits.TrailingZeros(used)]) {
				return
			}
		}
	}
}

func (s *wideSet) merge(from *wideSet) {
	if from.len() > 2*s.len() { // copying is much quicker than adding
		smaller := *s
		*s = wideSet{slots: append(makeHuge[member](0, len(from.slots)), from.slots...), n: from.n, arena: slices.Clone(from.arena), kept: from.kept}
		from = &smaller
	}
	for m := range from.members {
		lo, hi := m.words()
		if hi >= longKey {
			hi = s.store(from.text(m))
		}
		s.add(lo, hi)
	}
}
