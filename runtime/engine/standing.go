package engine

import (
	"sync"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A standing sums up where some partitions are.
type standing struct {
	Progress
	low, lowest eventtime.Time // as for a lane
	laggard     *partition     // the lowest that may have something to read
}

var nobody = standing{Progress: At(eventtime.End()), low: eventtime.Max, lowest: eventtime.Max}

func (p *partition) standing() standing {
	s := nobody
	if p.status == connector.Finished {
		return s
	}
	if s.Progress = At(p.mark()); p.status == connector.CaughtUp {
		s.Eager = eventtime.End()
	} else if !p.loaded {
		s.low = p.w
	}
	if !p.loaded && !p.idle {
		s.lowest = p.w
	}
	if p.ready.Load() {
		s.laggard = p
	}
	return s
}

func (s *standing) combine(a, b *standing) {
	s.Progress, s.low, s.lowest, s.laggard = a.earlier(b.Progress), min(a.low, b.low), min(a.lowest, b.lowest), lower(a.laggard, b.laggard)
}

// lower prefers the first of equals. Either may be nil.
func lower(a, b *partition) *partition {
	if a == nil || b != nil && b.w < a.w {
		return b
	}
	return a
}

// A tournament keeps the standing of a feed's partitions, so that a batch costs little more with thousands of them than with one.
type tournament struct {
	nodes []standing // node i combines 2i and 2i+1, and the second half are the partitions' own
	size  int

	anyWoken atomic.Bool
	mu       sync.Mutex
	woken    []*partition // have become ready since they were last entered
}

func (t *tournament) overall() *standing {
	if t.size == 0 {
		return &nobody
	}
	return &t.nodes[1]
}

func (t *tournament) add(p *partition) {
	if leaves := t.nodes[len(t.nodes)/2:]; t.size == len(leaves) {
		room := max(2*t.size, 1)
		t.nodes = make([]standing, 2*room)
		for i := room + copy(t.nodes[room:], leaves); i < len(t.nodes); i++ {
			t.nodes[i] = nobody
		}
		for i := room - 1; i > 0; i-- {
			t.nodes[i].combine(&t.nodes[2*i], &t.nodes[2*i+1])
		}
	}
	p.seat, t.size = t.size, t.size+1
	t.enter(p)
}

// enter must follow each change to a partition.
func (t *tournament) enter(p *partition) {
	i := len(t.nodes)/2 + p.seat
	t.nodes[i] = p.standing()
	for i /= 2; i > 0; i /= 2 {
		t.nodes[i].combine(&t.nodes[2*i], &t.nodes[2*i+1])
	}
}

// wake makes a partition ready, from any goroutine.
func (t *tournament) wake(p *partition) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !p.ready.Swap(true) {
		t.woken = append(t.woken, p)
		t.anyWoken.Store(true)
	}
}

// laggard returns the lowest partition that may have something to read, or nil.
func (t *tournament) laggard() *partition {
	if t.anyWoken.Load() {
		t.mu.Lock()
		for _, p := range t.woken {
			t.enter(p)
		}
		t.woken = t.woken[:0]
		t.anyWoken.Store(false)
		t.mu.Unlock()
	}
	return t.overall().laggard
}

// changed is told when a partition's watermark or idleness has changed other than by reading.
func (p *partition) changed() {
	p.feed.standings.enter(p)
	p.feed.lane.measure(false)
}
