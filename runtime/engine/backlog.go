package engine

import (
	"slices"
	"sync/atomic"
)

// A backlog counts the events that a step has taken and works off at its own pace.
// While it is full, all that feeds the step pauses. The step needs none of that to go on, so nothing deadlocks.
type backlog struct {
	size   atomic.Int64
	worked atomic.Int64 // off, in all
	limit  int64
}

func (b *backlog) isFull() bool { return b.size.Load() > b.limit }

// crowdedLimit is the limit for readers while too much state waits for marks. A backlog holds those back,
// and may span far more events of another input than it has itself.
func (b *backlog) crowdedLimit() int64 { return b.limit / 16 }

// LimitBacklog makes the readers and steps upstream pause while the step's backlog is above the limit.
func (p *Port) LimitBacklog(limit int) {
	p.link.backlog.limit = int64(limit)
	p.gateInputs(&p.link.backlog)
}

func (p *Port) gateInputs(b *backlog) {
	for _, f := range p.feeds {
		if !slices.Contains(f.lane.gates, b) {
			f.lane.gates = append(f.lane.gates, b)
		}
	}
	for _, up := range p.upstream {
		if !slices.Contains(up.gates, b) {
			up.gates = append(up.gates, b)
			up.gateInputs(b)
		}
	}
}

// AddBacklog counts events that the step has taken, or is done with.
func (p *Port) AddBacklog(events int) {
	b, run := &p.link.backlog, p.worker.run
	if events < 0 {
		b.worked.Add(int64(-events))
		run.changed.Store(true) // even if nothing has been read
	}
	size := b.size.Add(int64(events))
	fellTo := func(limit int64) bool { return size <= limit && size-int64(events) > limit }
	if fellTo(b.limit) || fellTo(b.crowdedLimit()) && run.isCrowded() {
		run.wakeAll()
	}
}

// isGated reports whether a step downstream can take no more.
func (p *Port) isGated() bool { return slices.ContainsFunc(p.gates, (*backlog).isFull) }

// isGated reports whether a step that the lane feeds can take no more.
func (l *lane) isGated() bool {
	return slices.ContainsFunc(l.gates, func(b *backlog) bool {
		return b.isFull() || b.size.Load() > b.crowdedLimit() && l.worker.run.isCrowded()
	})
}

func (r *Run) isCrowded() bool { return r.heldBytes.Load() > heldBytesLimit }
