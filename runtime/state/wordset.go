package state

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A wordSet is the part of a Set whose strings fit in one word with their length.
type wordSet struct {
	slots []word // open addressing
	n     int
	queue []uint64
}

type word [wordBytes + 1]byte

const wordBytes = 7

func (w *word) value() uint64 { return binary.LittleEndian.Uint64(w[:]) }
func (w *word) text() string  { return unsafe.String(&w[0], w.value()&^occupied>>kindShift) }

func (s *wordSet) home(v uint64) uint64 { return hashWords(v, 0) & uint64(len(s.slots)-1) }

func (s *wordSet) add(v uint64) {
	if len(s.slots) <= cachedSlots {
		s.insert(v)
		return
	}
	prefetch(unsafe.Pointer(&s.slots[s.home(v)]))
	if s.queue = append(s.queue, v); len(s.queue) == queueLength {
		s.len()
	}
}

// len empties the queue, and returns the number of strings.
func (s *wordSet) len() int {
	for _, v := range s.queue {
		s.insert(v)
	}
	s.queue = s.queue[:0]
	return s.n
}

func (s *wordSet) insert(v uint64) {
	if isCrowded(s.n, len(s.slots)) {
		s.grow()
	}
	slot := s.slot(v)
	s.n += int(1 - inUse(slot[wordBytes]))
	binary.LittleEndian.PutUint64(slot[:], v)
}

// slot returns the slot that has v, or the empty one where it belongs. One branch tests for both.
func (s *wordSet) slot(v uint64) *word {
	for i := s.home(v); ; i = (i + 1) & uint64(len(s.slots)-1) {
		if found := s.slots[i].value(); min(found, found^v) == 0 {
			return &s.slots[i]
		}
	}
}

func (s *wordSet) grow() {
	old, size, n := s.slots, moreSlots(len(s.slots)), uint(0)
	s.slots = makeHuge[word](size, size)
	for _, w := range old {
		old[n] = w
		n += inUse(w[wordBytes])
	}
	for i := range old[:n] {
		*s.slot(old[i].value()) = old[i]
	}
}

func (s *wordSet) members(yield func(*word) bool) {
	s.len()
	for n := range len(s.slots) / blockSlots {
		ahead := s.slots[blockAt(n+2, len(s.slots)):]
		prefetch(unsafe.Pointer(&ahead[0]))
		prefetch(unsafe.Pointer(&ahead[blockSlots/2]))
		block, used := (*[blockSlots]word)(s.slots[blockAt(n, len(s.slots)):]), uint(0)
		for i := range block {
			used |= inUse(block[i][wordBytes]) << i
		}
		for ; used != 0; used &= used - 1 {
			if !yield(&block[bits.TrailingZeros(used)]) {
				return
			}
		}
	}
}

func (s *wordSet) merge(from *wordSet) {
	if from.len() > 2*s.len() { // copying is much quicker than adding
		smaller := *s
		*s = wordSet{slots: append(makeHuge[word](0, len(from.slots)), from.slots...), n: from.n}
		from = &smaller
	}
	for w := range from.members {
		s.add(w.value())
	}
}
