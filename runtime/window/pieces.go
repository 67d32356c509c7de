package window

import (
	"slices"
	"sort"
	"sync/atomic"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A piece is the events of one pane that count in the same windows: those that hold the pane and end at from or later.
// Most panes have one piece. Stragglers that came after some of their windows had closed make others.
type piece[A any] struct {
	place
	from  eventtime.Time
	table state.Table[A]

	// At a head. It goes to all owners of its keys, and each takes its own.
	byOwner [][]uint32   // indexes into the table
	readers atomic.Int32 // owners that have yet to take theirs

	// At an owner.
	saved     bool   // the store may have entries of it
	part      uint64 // under which the table's are stored
	cold      *cold  // nil if all of it is in memory
	weight    engine.Weight
	unweighed bool
}

// Size implements engine.Parcel.
func (p *piece[A]) Size() int { return int(unsafe.Sizeof(*p)) + p.table.Size() }

func (p *piece[A]) countsIn(window Bounds) bool {
	return p.pane.Start >= window.Start && p.pane.End <= window.End && p.from <= window.End
}

// pieces are sorted by pane, then by from.
type pieces[A any] []*piece[A]

// search returns the index of the first piece whose pane ends after t.
func (list pieces[A]) search(t eventtime.Time) int {
	low, n := 0, len(list)
	for n > 0 {
		if half := n / 2; list[low+half].pane.End <= t {
			low, n = low+half+1, n-half-1
		} else {
			n = half
		}
	}
	return low
}

// at returns the piece for a place, adding the one that spare gives if there is none. i is what search gives for its pane.
func (list *pieces[A]) at(i int, where *place, from eventtime.Time, spare func() *piece[A]) *piece[A] {
	for ; i < len(*list) && (*list)[i].pane.End == where.pane.End && (*list)[i].from <= from; i++ {
		if (*list)[i].from == from {
			return (*list)[i]
		}
	}
	p := spare()
	p.place, p.from = *where, from
	*list = slices.Insert(*list, i, p)
	return p
}

// within returns the pieces whose panes lie in a span.
func (list pieces[A]) within(span Bounds) pieces[A] {
	if len(list) > 0 && list[0].pane.End <= span.Start {
		list = list[list.search(span.Start):]
	}
	if len(list) > 1 && list[0].pane.End <= span.End && list[1].pane.End > span.End { // as for most tumbling windows
		return list[:1]
	}
	return list[:list.search(span.End)]
}

// reaching returns the pieces that have a window that ends after t.
func (list pieces[A]) reaching(t eventtime.Time) pieces[A] {
	if len(list) == 0 || list[0].lastEnd > t {
		return list
	}
	return list[sort.Search(len(list), func(i int) bool { return list[i].lastEnd > t }):]
}
