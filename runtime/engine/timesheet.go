package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A node is a source, step or sink as something that time is spent on.
type node struct {
	name   string
	inputs []*node
}

// isFedBy reports whether rows of other reach the node, however indirectly.
func (n *node) isFedBy(other *node) bool {
	return slices.ContainsFunc(n.inputs, func(input *node) bool { return input == other || input.isFedBy(other) })
}

func (r *Run) newNode(name string, inputs []string) *node {
	n := &node{name: name}
	for _, s := range r.sources {
		if slices.Contains(inputs, s.Name) {
			n.inputs = append(n.inputs, s.node)
		}
	}
	for _, l := range r.links {
		if slices.Contains(inputs, l.Name) {
			n.inputs = append(n.inputs, l.node)
		}
	}
	return n
}

// An activity is what a worker spends time on. The zero one is having nothing to do.
type activity struct {
	node *node
	verb verb
}

type verb int

const (
	working verb = iota
	writing      // it is in a call to a sink, which holds up all that feeds that
	waiting      // it does nothing, because the node can take no more
)

// A timesheet adds up a worker's time. It changes by batch and never by event, and can be read while the worker is stuck.
type timesheet struct {
	mu      sync.Mutex // the worker itself reads without it
	current activity
	since   time.Time
	spent   []spell
}

type spell struct {
	activity
	time time.Duration
}

// begin ends the worker's activity, and returns what it was.
func (w *Worker) begin(next activity) (last activity) {
	t := &w.timesheet
	if last = t.current; next == last {
		return last
	}
	now := w.run.Clock.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spent = t.charged(t.spent, now)
	t.current, t.since = next, now
	return last
}

// charged adds the current activity to the spells.
func (t *timesheet) charged(spells []spell, now time.Time) []spell {
	if t.current.node == nil {
		return spells
	}
	i := slices.IndexFunc(spells, func(s spell) bool { return s.activity == t.current })
	if i < 0 {
		i, spells = len(spells), append(spells, spell{activity: t.current})
	}
	spells[i].time += max(now.Sub(t.since), 0)
	return spells
}

// stuckAfter is far longer than a batch or a slice of work takes.
const stuckAfter = time.Second

func (t *timesheet) read(now time.Time) (worker status.Worker, spells []spell) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current.node != nil && t.current.verb != waiting && now.Sub(t.since) >= stuckAfter {
		worker.StuckIn, worker.StuckSince = t.current.node.name, t.since
	}
	spells = t.charged(slices.Clone(t.spent), now)
	for _, s := range spells {
		if s.verb == working {
			worker.Busy += status.Of(s.time)
		} else {
			worker.Blocked += status.Of(s.time)
		}
	}
	return worker, spells
}

// timesOf returns the time that workers spent on a node, and that for which the average one was held up downstream of it.
func (r *Run) timesOf(n *node, spells []spell) (busy, blocked status.Seconds) {
	for _, s := range spells {
		if s.verb == working && s.node == n {
			busy += status.Of(s.time)
		} else if s.verb != working && s.node.isFedBy(n) {
			blocked += status.Of(s.time) / status.Seconds(len(r.workers))
		}
	}
	return busy, blocked
}

// obstacle returns the node that keeps a worker from going on, if one does. The most downstream is the cause of the others.
func (w *Worker) obstacle() *node {
	r := w.run
	if r.outboxBytes.Load() > r.outboxLimit {
		return slices.MaxFunc(r.sinks, func(a, b *sink) int { return a.gauge.waitingBytes() - b.gauge.waitingBytes() }).node
	}
	for _, l := range slices.Backward(r.links) {
		if l.holdsUp(r) {
			return l.node
		}
	}
	return nil
}

func (l *link) holdsUp(r *Run) bool {
	if l.backlog.isFull() || l.backlog.size.Load() > l.backlog.crowdedLimit() && r.isCrowded() {
		return true
	}
	if r.fullQueues.Load() == 0 {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.queues, func(q queue) bool { return q.rows > queuedRowsLimit })
}
