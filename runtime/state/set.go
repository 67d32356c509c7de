package state

import "unsafe"

// A Set holds different strings. Its zero value is empty.
//
// A large one is only as quick as memory. So strings lie in the slots if they fit, in narrow ones if they can,
// and new ones wait in a queue while their slots are on the way to the CPU.
type Set struct {
	words wordSet // strings of up to wordBytes, which is most numbers
	wide  wideSet // the others
}

const (
	occupied    = 0x40 << kindShift // in a slot's last byte, beside the length: the empty string is no empty slot
	cachedSlots = 1 << 13           // up to which there is no queue
	queueLength = 64
)

// Add adds a copy of text, unless it is there.
func (s *Set) Add(text string) {
	var lo, hi uint64
	if isWithinReach(text) {
		lo, hi = shortWords(len(text), (*[16]byte)(unsafe.Pointer(unsafe.StringData(text))))
	} else if k := KeyOf(text); k.hi < longKey {
		lo, hi = k.lo, k.hi
	} else {
		lo, hi = k.lo, s.wide.store(text)
	}
	if len(text) <= wordBytes {
		s.words.add(lo | hi | occupied)
	} else {
		s.wide.add(lo, hi|occupied)
	}
}

// Len returns the number of strings.
func (s *Set) Len() int { return s.words.len() + s.wide.len() }

// All yields the strings, each valid until the set next changes.
func (s *Set) All(yield func(string) bool) {
	for w := range s.words.members {
		if !yield(w.text()) {
			return
		}
	}
	for m := range s.wide.members {
		if !yield(s.wide.text(m)) {
			return
		}
	}
}

// Merge adds the strings of another set.
func (s *Set) Merge(from *Set) {
	s.words.merge(&from.words)
	s.wide.merge(&from.wide)
}

// isCrowded reports whether n strings need more slots.
func isCrowded(n, slots int) bool { return 8*n >= 5*slots }

// moreSlots returns the next size of a table. Small ones grow faster, to allocate less often.
func moreSlots(slots int) int {
	if slots < 256 {
		return max(4*slots, blockSlots)
	}
	return 2 * slots
}

// inUse returns 1 or 0 for a slot's last byte. A branch on it could not be predicted.
func inUse(last byte) uint { return uint(last) >> 6 & 1 }

const blockSlots = 16

// blockAt returns the first slot of the n-th block to visit. The order leaps about,
// because in that of their slots the strings would pile up in a set that they are added to.
func blockAt(n, slots int) int { return int(uint64(n) * 0x9e3779b1 * blockSlots & uint64(slots-1)) }
