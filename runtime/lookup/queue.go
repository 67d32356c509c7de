package lookup

import "github.com/streamgen/streamgen/runtime/eventtime"

// A ring is a queue whose items keep their numbers, from first up to end.
type ring[T any] struct {
	items      []T // a power of two of them
	first, end int
}

func (r *ring[T]) len() int { return r.end - r.first }

func (r *ring[T]) at(i int) *T { return &r.items[i&(len(r.items)-1)] }

func (r *ring[T]) push(v T) {
	if r.len() == len(r.items) {
		r.resize(max(2*len(r.items), 16))
	}
	*r.at(r.end) = v
	r.end++
}

// keptItems is the room that a ring keeps for good. What a burst needed beyond that is given back.
const keptItems = 2 * backlogWeight

func (r *ring[T]) pop() (v T) {
	v, *r.at(r.first) = *r.at(r.first), v
	if r.first++; len(r.items) > keptItems && r.len() < len(r.items)/4 {
		r.resize(len(r.items) / 2)
	}
	return v
}

func (r *ring[T]) resize(size int) {
	old := *r
	r.items = make([]T, size)
	for i := r.first; i < r.end; i++ {
		*r.at(i) = *old.at(i)
	}
}

// An entry is an event at the owner.
type entry[T any] struct {
	event
	call    *call[T] // its own or another's, once it has one
	letDown int      // how many calls of others it has waited for in vain
}

// A queue holds events in the order in which they came, which across partitions is not that of their stamps.
type queue[T any] struct {
	ring[entry[T]]
	lows ring[int] // the events whose stamps are lower than those of all after them
}

func (q *queue[T]) push(e event) {
	for q.lows.len() > 0 && !q.at(*q.lows.at(q.lows.end - 1)).Stamp.Before(e.Stamp) {
		q.lows.end--
	}
	q.lows.push(q.end)
	q.ring.push(entry[T]{event: e})
}

func (q *queue[T]) pop() entry[T] {
	if *q.lows.at(q.lows.first) == q.first {
		q.lows.pop()
	}
	return q.ring.pop()
}

// lowest returns a mark that none of the events is below, if there are any. It never says that the input has ended.
func (q *queue[T]) lowest() (eventtime.Stamp, bool) {
	if q.len() == 0 {
		return eventtime.Stamp{}, false
	}
	return eventtime.Earlier(q.at(*q.lows.at(q.lows.first)).Stamp, eventtime.Mark(eventtime.Max-1)), true
}
