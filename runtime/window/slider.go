package window

import (
	"slices"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A slider sums the panes of one window after another, at a cost for each row that does not grow with their number.
//
// It splits the window in two. For the older part it knows each key's sum from every pane on, so dropping a pane
// is a step along a list. The newer part is one running sum. When the older part is used up, the newer takes its place.
// All of it is derived from the pieces, so none is stored.
type slider[A any] struct {
	direct bool // merge every pane anew: accumulators that grow with their input would be copied once for each pane

	built   bool
	split   eventtime.Time     // between the two parts
	through eventtime.Time     // the end of the newer
	older   state.Table[int32] // each key's first suffix that is still in the window, plus one
	suffix  []suffix[A]
	newer   state.Table[A]
	strays  pieces[A] // those before through that are in neither part
	result  state.Table[A]
}

// A suffix is a key's sum from one pane to the split.
type suffix[A any] struct {
	sum   A
	start eventtime.Time
	next  int32
}

// sum returns a window's accumulators. Windows come in order.
func (s *slider[A]) sum(held pieces[A], window Bounds, merge func(into, from *A)) *state.Table[A] {
	inside := held.within(window)
	if len(inside) == 1 && inside[0].countsIn(window) {
		s.built = false
		return &inside[0].table
	}
	s.result.Reset()
	if s.direct {
		s.add(&s.result, inside, window, merge)
		return &s.result
	}
	if !s.built || window.Start >= s.split {
		s.build(inside, window, merge)
	}
	for _, p := range inside.within(Bounds{s.through, window.End}) {
		if p.countsIn(window) {
			s.newer.Merge(&p.table, nil, merge)
		} else {
			s.strays = append(s.strays, p)
		}
	}
	s.through = window.End

	s.result.Merge(&s.newer, nil, merge)
	s.add(&s.result, s.strays, window, merge)
	for i := range s.older.Len() {
		key, first := s.older.Entry(i)
		for *first > 0 && s.suffix[*first-1].start < window.Start {
			*first = s.suffix[*first-1].next
		}
		if *first > 0 {
			merge(s.result.At(key), &s.suffix[*first-1].sum)
		}
	}
	return &s.result
}

func (s *slider[A]) add(to *state.Table[A], from pieces[A], window Bounds, merge func(into, from *A)) {
	for _, p := range from {
		if p.countsIn(window) {
			to.Merge(&p.table, nil, merge)
		}
	}
}

// build makes the whole window the older part.
func (s *slider[A]) build(inside pieces[A], window Bounds, merge func(into, from *A)) {
	clear(s.suffix)
	s.older.Reset()
	s.newer.Reset()
	s.built, s.split, s.through, s.suffix, s.strays = true, window.End, window.End, s.suffix[:0], s.strays[:0]
	for _, p := range slices.Backward(inside) {
		if !p.countsIn(window) {
			s.strays = append(s.strays, p)
			continue
		}
		for i := range p.table.Len() {
			key, acc := p.table.Entry(i)
			first := s.older.At(key)
			s.suffix = append(s.suffix, suffix[A]{start: p.pane.Start, next: *first})
			sum := &s.suffix[len(s.suffix)-1].sum
			if merge(sum, acc); *first > 0 {
				merge(sum, &s.suffix[*first-1].sum)
			}
			*first = int32(len(s.suffix))
		}
	}
}

// change is told before events are merged into a piece.
func (s *slider[A]) change(p *piece[A]) {
	switch {
	case !s.built || p.pane.End > s.through || slices.Contains(s.strays, p):
	case p.table.Len() == 0:
		s.strays = append(s.strays, p)
	default: // an event within lateness
		s.built = false
	}
}

// drop is told before a piece is reused.
func (s *slider[A]) drop(p *piece[A]) {
	s.strays = slices.DeleteFunc(s.strays, func(stray *piece[A]) bool { return stray == p })
}
