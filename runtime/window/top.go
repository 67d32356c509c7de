package window

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// A Top keeps the best rows of each group, while one window's rows are made.
type Top[T any] struct {
	N int
	// Compare is negative if a ranks before b.
	Compare func(a, b *T) int
	// Clone copies what a row points to, if it has pointers.
	Clone func(T) T
	// Row is the worker's current row.
	Row *eventtime.Row

	groups state.Table[[]candidate[T]]
	spares [][]candidate[T]
}

type candidate[T any] struct {
	row T
	key string
	at  eventtime.Row
}

// Offer considers the row of a key. Ties go to the lower key.
func (t *Top[T]) Offer(group, key string, row *T) {
	best := t.groups.AtText(group)
	if n := len(t.spares); *best == nil && n > 0 {
		*best, t.spares = t.spares[n-1], t.spares[:n-1]
	}
	list := *best
	beats := func(i int) bool { return cmp.Or(t.Compare(row, &list[i].row), strings.Compare(key, list[i].key)) < 0 }
	if len(list) == t.N {
		if !beats(t.N - 1) {
			return
		}
		list = list[:t.N-1]
	}
	c := candidate[T]{*row, key, *t.Row}
	if t.Clone != nil {
		c.row = t.Clone(c.row)
	}
	*best = slices.Insert(list, sort.Search(len(list), beats), c)
}

// Take yields the rows of each group with their ranks, from 1, and forgets them.
func (t *Top[T]) Take(yield func(rank int, row *T) bool) {
	for i := range t.groups.Len() {
		best := *t.groups.Value(i)
		for place := range best {
			if *t.Row = best[place].at; !yield(place+1, &best[place].row) {
				return
			}
		}
		clear(best)
		t.spares = append(t.spares, best[:0])
	}
	t.groups.Reset()
}

// CompareBools puts false first.
func CompareBools[T ~bool](a, b T) int {
	switch {
	case a == b:
		return 0
	case bool(a):
		return 1
	}
	return -1
}

// ComparePointers puts nil first, and else compares what they point to.
func ComparePointers[T any](a, b *T, compare func(a, b T) int) int {
	if a == nil || b == nil {
		return CompareBools(a != nil, b != nil)
	}
	return compare(*a, *b)
}
