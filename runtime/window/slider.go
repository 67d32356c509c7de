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
//
// Sets of distinct values are left out of the sums, which would copy each value once for every pane. A census counts them.
type slider[A any] struct {
	merge    func(into, from *A) // all but the sets
	censuses []census[A]
	counted  map[*piece[A]]bool // those that the censuses have as they are now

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

func newSlider[A any](funcs Funcs[A]) slider[A] {
	s := slider[A]{merge: funcs.Merge, counted: map[*piece[A]]bool{}}
	for _, set := range funcs.Sets {
		s.merge, s.censuses = funcs.MergeRest, append(s.censuses, census[A]{set: set})
	}
	return s
}

// sum returns a window's accumulators, which are good only for making its rows. Windows come in order.
func (s *slider[A]) sum(held pieces[A], window Bounds) *state.Table[A] {
	inside := held.within(window)
	if len(inside) == 1 && inside[0].countsIn(window) {
		s.built = false
		return &inside[0].table
	}
	s.result.Reset()
	for i := range s.censuses {
		s.censuses[i].leave(window.Start)
	}
	if !s.built || window.Start >= s.split {
		s.build(inside, window)
	}
	for _, p := range inside.within(Bounds{s.through, window.End}) {
		if p.countsIn(window) {
			s.newer.Merge(&p.table, nil, s.merge)
			s.count(p)
		} else {
			s.strays = append(s.strays, p)
		}
	}
	s.through = window.End

	s.result.Merge(&s.newer, nil, s.merge)
	s.addStrays(window)
	for i := range s.older.Len() {
		key, first := s.older.Entry(i)
		for *first > 0 && s.suffix[*first-1].start < window.Start {
			*first = s.suffix[*first-1].next
		}
		if *first > 0 {
			s.merge(s.result.At(key), &s.suffix[*first-1].sum)
		}
	}
	for i := range s.censuses {
		s.censuses[i].fill(&s.result)
	}
	return &s.result
}

func (s *slider[A]) addStrays(window Bounds) {
	for _, p := range s.strays {
		if p.countsIn(window) {
			s.result.Merge(&p.table, nil, s.merge)
			s.count(p)
		}
	}
}

// count enters a piece in the censuses, unless they have it.
func (s *slider[A]) count(p *piece[A]) {
	if len(s.censuses) == 0 || s.counted[p] {
		return
	}
	s.counted[p] = true
	for i := range s.censuses {
		s.censuses[i].enter(p)
	}
}

// recount brings the censuses up to date with a window, from scratch if that frees much.
func (s *slider[A]) recount(inside pieces[A], window Bounds) {
	if slices.ContainsFunc(s.censuses, func(c census[A]) bool { return c.isWasteful() }) {
		clear(s.counted)
		for i := range s.censuses {
			s.censuses[i].reset()
		}
	}
	for _, p := range inside {
		if p.countsIn(window) {
			s.count(p)
		}
	}
}

// build makes the whole window the older part.
func (s *slider[A]) build(inside pieces[A], window Bounds) {
	s.recount(inside, window)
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
			if s.merge(sum, acc); *first > 0 {
				s.merge(sum, &s.suffix[*first-1].sum)
			}
			*first = int32(len(s.suffix))
		}
	}
}

// change is told before events are merged into a piece.
func (s *slider[A]) change(p *piece[A]) {
	delete(s.counted, p)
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
	delete(s.counted, p)
	s.strays = slices.DeleteFunc(s.strays, func(stray *piece[A]) bool { return stray == p })
}
