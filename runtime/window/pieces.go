package window

import (
	"cmp"
	"slices"
	"sort"
	"sync/atomic"
	"unsafe"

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
	saved bool // the store may have entries of it
}

// Size implements engine.Parcel.
func (p *piece[A]) Size() int { return int(unsafe.Sizeof(*p)) + p.table.Size() }

func (p *piece[A]) countsIn(window Bounds) bool {
	return p.pane.Start >= window.Start && p.pane.End <= window.End && p.from <= window.End
}

// pieces are sorted by pane, then by from.
type pieces[A any] []*piece[A]

// at returns the piece for a place, adding the one that spare gives if there is none.
func (list *pieces[A]) at(where place, from eventtime.Time, spare func() *piece[A]) *piece[A] {
	i, found := sort.Find(len(*list), func(i int) int {
		return cmp.Or(cmp.Compare(where.pane.End, (*list)[i].pane.End), cmp.Compare(from, (*list)[i].from))
	})
	if !found {
		p := spare()
		p.place, p.from = where, from
		*list = slices.Insert(*list, i, p)
	}
	return (*list)[i]
}

// place is Shape.place, which it spares if a piece has the answer.
func (list pieces[A]) place(t eventtime.Time, shape Shape) place {
	if i := sort.Search(len(list), func(i int) bool { return list[i].pane.End > t }); i < len(list) && list[i].pane.Start <= t {
		return list[i].place
	}
	return shape.place(t)
}

// within returns the pieces whose panes lie in a span.
func (list pieces[A]) within(span Bounds) pieces[A] {
	list = list[sort.Search(len(list), func(i int) bool { return list[i].pane.End > span.Start }):]
	return list[:sort.Search(len(list), func(i int) bool { return list[i].pane.End > span.End })]
}

// reaching returns the pieces that have a window that ends after t.
func (list pieces[A]) reaching(t eventtime.Time) pieces[A] {
	return list[sort.Search(len(list), func(i int) bool { return list[i].lastEnd > t }):]
}
