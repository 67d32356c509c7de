package engine

import (
	"sync"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// An Operator is one worker's share of a step. As a head it takes that worker's rows and sends
// parcels to the owners of their keys; as an owner it receives parcels and makes the step's rows.
type Operator interface {
	// Flush sends every parcel that must arrive before the mark does.
	Flush(mark eventtime.Stamp)
	// Receive takes a parcel that a head sent.
	Receive(parcel any)
	// Advance does a slice of the work that is due now that no row below the frontier will come.
	// It returns the mark below which it will make no more rows, and whether work is left.
	Advance(frontier eventtime.Stamp) (done eventtime.Stamp, more bool)
}

// queuedRowsLimit is how many rows may wait for one worker before reading pauses.
const queuedRowsLimit = 1 << 17

// A link carries one step's parcels and marks between all workers. Sending never blocks.
type link struct {
	Step
	index int

	mu       sync.Mutex
	marks    []eventtime.Stamp // by sender
	frontier eventtime.Stamp   // the lowest mark
	queues   []queue           // by receiver
	spares   []any
}

type queue struct {
	parcels []any
	rows    int
}

func (q *queue) moveTo(to *queue) {
	to.parcels, to.rows = append(to.parcels, q.parcels...), to.rows+q.rows
	clear(q.parcels)
	q.parcels, q.rows = q.parcels[:0], 0
}

// A Port is one worker's end of a step's link.
type Port struct {
	// Row is the worker's current row: an operator reads it for rows that come, and sets it for rows that it makes.
	Row *eventtime.Row

	worker   *Worker
	link     *link
	operator Operator
	feeds    []*feed // what the mark is made of
	upstream []*Port

	outgoing []queue // by receiver
	incoming queue
	news     atomic.Bool // the link has parcels or a new frontier
	more     bool        // the operator has work left
	frontier eventtime.Stamp
	done     eventtime.Stamp
	late     int64
}

// Attach makes op this worker's share of the step.
func (p *Port) Attach(op Operator) { p.operator = op }

// Workers returns the number of owners.
func (p *Port) Workers() int { return len(p.outgoing) }

// Index returns this worker's place among the owners.
func (p *Port) Index() int { return p.worker.index }

// Owner returns the worker that holds a key group's state.
func (p *Port) Owner(group int) int { return int(p.worker.run.owners[group]) }

// Send queues a parcel of so many rows. It leaves with the next mark.
func (p *Port) Send(owner int, parcel any, rows int) {
	q := &p.outgoing[owner]
	q.parcels, q.rows = append(q.parcels, parcel), q.rows+rows
}

// Recycle offers a used parcel to the step's heads.
func (p *Port) Recycle(parcel any) {
	p.link.mu.Lock()
	defer p.link.mu.Unlock()
	p.link.spares = append(p.link.spares, parcel)
}

// Spare returns a recycled parcel, or nil.
func (p *Port) Spare() (parcel any) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.spares); n > 0 {
		parcel, l.spares = l.spares[n-1], l.spares[:n-1]
	}
	return parcel
}

// Due returns the W from which a timer set for t fires, and rows that it would have taken are late.
func (p *Port) Due(t eventtime.Time) eventtime.Time {
	if p.worker.run.Batch {
		return eventtime.Max
	}
	return t
}

// TimerStamp returns the stamp of a row made for a key by a timer set for t.
// It lies just below t, so the row reaches a window downstream before that one fires.
func (p *Port) TimerStamp(t eventtime.Time, keyHash uint64) eventtime.Stamp {
	return eventtime.Stamp{W: t - 1, Origin: eventtime.StepOrigin(p.link.index), Seq: int64(keyHash)}
}

// CountLate counts an event that came too late.
func (p *Port) CountLate() { p.late++ }

// publish sends this worker's parcels and its mark, and wakes those for whom that is news.
func (p *Port) publish() {
	mark := eventtime.End()
	for _, f := range p.feeds {
		mark = eventtime.Earlier(mark, f.mark)
	}
	for _, up := range p.upstream {
		mark = eventtime.Earlier(mark, up.done)
	}
	p.operator.Flush(mark)
	p.send(mark)
}

func (p *Port) send(mark eventtime.Stamp) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	l.marks[p.worker.index] = mark
	for _, other := range l.marks {
		mark = eventtime.Earlier(mark, other)
	}
	advanced := l.frontier.Before(mark)
	if advanced {
		l.frontier = mark
	}
	for i, receiver := range p.worker.run.workers {
		out, in := &p.outgoing[i], &l.queues[i]
		if !advanced && len(out.parcels) == 0 {
			continue
		}
		if in.rows <= queuedRowsLimit && in.rows+out.rows > queuedRowsLimit {
			p.worker.run.fullQueues.Add(1)
		}
		out.moveTo(in)
		receiver.ports[l.index].news.Store(true)
		receiver.wake()
	}
}

// advance gives the operator its news and a slice of time, and reports whether there was anything to do.
// While work is left it takes no parcels, so that they queue up and pause the readers.
func (p *Port) advance() bool {
	if !p.more {
		if !p.news.Load() {
			return false
		}
		p.receive()
	}
	p.done, p.more = p.operator.Advance(p.frontier)
	return true
}

func (p *Port) receive() {
	l := p.link
	l.mu.Lock()
	p.news.Store(false)
	p.frontier = l.frontier
	l.queues[p.worker.index].moveTo(&p.incoming)
	l.mu.Unlock()

	for _, parcel := range p.incoming.parcels {
		p.operator.Receive(parcel)
	}
	if run := p.worker.run; p.incoming.rows > queuedRowsLimit && run.fullQueues.Add(-1) == 0 {
		run.wakeAll()
	}
	clear(p.incoming.parcels)
	p.incoming = queue{parcels: p.incoming.parcels[:0]}
}
