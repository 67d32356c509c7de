// Package slab hands out memory for decoded values, which is reused from one record to the next.
package slab

import "unsafe"

const slabBytes = 4 << 10

// A Slab hands out values from larger blocks. Its zero value is ready to use.
type Slab[T any] struct {
	block   []T // its length is what is in use
	spilled int // values in blocks that filled up since the last Recycle
}

// Recycle takes back all values. If they needed several blocks, one that holds them replaces those.
func (s *Slab[T]) Recycle() {
	if len(s.block) == 0 {
		return
	}
	if s.spilled > 0 {
		*s = Slab[T]{block: make([]T, 2*(s.spilled+len(s.block)))}
	}
	s.block = s.block[:0]
}

// New returns a zero value.
func (s *Slab[T]) New() *T {
	p := &s.Take(1)[0]
	var zero T
	*p = zero
	return p
}

// Take returns n values, which may hold old data.
func (s *Slab[T]) Take(n int) []T {
	if cap(s.block)-len(s.block) < n {
		s.grow(n)
	}
	start := len(s.block)
	s.block = s.block[:start+n]
	return s.block[start : start+n : start+n]
}

func (s *Slab[T]) grow(n int) {
	var zero T
	s.spilled += len(s.block)
	s.block = make([]T, 0, max(n, slabBytes/int(unsafe.Sizeof(zero)+1)))
}
