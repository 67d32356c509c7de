package join

import (
	"container/heap"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// timers finds the events of an outer side that expire with no partner. Most find one,
// so an event is looked at only when its part of the log may be due, and only then enters the heap.
type timers struct {
	scanned state.Position
	due     []timer
}

type timer struct {
	at       eventtime.Time
	position state.Position
}

func (t *timers) Len() int           { return len(t.due) }
func (t *timers) Less(i, j int) bool { return t.due[i].at < t.due[j].at }
func (t *timers) Swap(i, j int)      { t.due[i], t.due[j] = t.due[j], t.due[i] }

// Push and Pop leave the item to the caller, since an any would be allocated.
func (t *timers) Push(any) {}
func (t *timers) Pop() any { t.due = t.due[:len(t.due)-1]; return nil }

// ring makes a slice of the rows of one side's events that have no partner at w, and reports whether that was all.
func (j *Interval[L, R]) ring(side int, w eventtime.Time) bool {
	b := &j.buffers[side]
	if !b.outer {
		return true
	}
	t := &b.timers
	for r, at, next := b.Next(t.scanned); r != nil && b.EarliestFrom(at) <= w; r, at, next = b.Next(next) {
		if t.scanned = next; !r.IsMarked() {
			t.due = append(t.due, timer{r.Expiry, at})
			heap.Push(t, nil)
		}
	}
	for range keyed.SliceEvents {
		if len(t.due) == 0 || t.due[0].at > w {
			return true
		}
		r := b.At(t.due[0].position)
		if heap.Pop(t); r != nil && !r.IsMarked() { // or it has been spilled
			j.expire(side, r)
		}
	}
	return false
}

// expire makes the row of an event that has found no partner.
func (j *Interval[L, R]) expire(side int, r *state.Record) {
	r.Mark()
	// Hashing the body too gives a key's rows of one time a fixed order.
	stamp := j.port.TimerStamp(r.Time.Add(j.buffers[side].hi+1), xxh3.Hash(r.Bytes()))
	stamp.W, stamp.Index = stamp.W.Add(-j.holds), uint32(side)
	*j.port.Row = eventtime.Row{Time: r.Time, Stamp: stamp}
	j.alone(side, r.Body())
}
