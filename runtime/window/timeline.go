package window

import (
	"container/heap"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A timeline holds values by time, and gives up the earliest first. It recycles them.
type timeline[V any] struct {
	byTime map[eventtime.Time]*slot[V]
	order  slotHeap[V]
	spares []*slot[V]
}

type slot[V any] struct {
	time  eventtime.Time
	value V
}

// at returns the value for t. A new one is as it was when last dropped.
func (l *timeline[V]) at(t eventtime.Time) *V {
	s := l.byTime[t]
	if s == nil {
		if n := len(l.spares); n > 0 {
			s, l.spares = l.spares[n-1], l.spares[:n-1]
		} else {
			s = new(slot[V])
		}
		if l.byTime == nil {
			l.byTime = map[eventtime.Time]*slot[V]{}
		}
		s.time, l.byTime[t] = t, s
		heap.Push(&l.order, s)
	}
	return &s.value
}

// first returns the earliest slot, or nil.
func (l *timeline[V]) first() *slot[V] {
	if len(l.order) == 0 {
		return nil
	}
	return l.order[0]
}

func (l *timeline[V]) dropFirst() {
	s := l.order[0]
	heap.Pop(&l.order)
	delete(l.byTime, s.time)
	l.spares = append(l.spares, s)
}

type slotHeap[V any] []*slot[V]

func (h *slotHeap[V]) Len() int           { return len(*h) }
func (h *slotHeap[V]) Less(i, j int) bool { return (*h)[i].time < (*h)[j].time }
func (h *slotHeap[V]) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *slotHeap[V]) Push(s any)         { *h = append(*h, s.(*slot[V])) }

func (h *slotHeap[V]) Pop() any {
	s := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return s
}
