package engine

import (
	"sync"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/codec/keywire"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// An Operator is one worker's share of a step. As a head it takes that worker's rows and sends
// parcels to the owners of their keys; as an owner it receives parcels and makes the step's rows.
type Operator interface {
	// Flush sends every parcel that must arrive before the mark does.
	Flush(mark eventtime.Stamp)
	// Receive takes a parcel that a head sent.
	Receive(parcel Parcel)
	// Export writes an owner's part of a parcel, in place of its Receive, since that owner is another shard.
	Export(parcel Parcel, owner int, c *binwire.Coder)
	// Import reads what another shard's Export wrote, and sends it to this one.
	Import(c *binwire.Coder)
	// Advance does a slice of the work that is due now that the input has got as far as the frontier.
	// It returns how far its own rows have got, and whether work is left.
	Advance(frontier Progress) (done Progress, more bool)
	// Save stores what has changed since the last call. No work is left and no parcel is on its way.
	Save(s *Saver)
	// Load takes back one entry that was stored for a key group that it owns.
	Load(key keywire.Reader, value *binwire.Coder)
}

// Windowed is an Operator whose rows sum up spans of time.
type Windowed interface {
	// ShowOpen makes the changed rows of the windows that have not fired and end by then.
	ShowOpen(until eventtime.Time, preview bool)
	// Whole returns the start of the first window that is whole if events up to t may have been missed,
	// and the time up to which rows are missing for want of the windows before it.
	Whole(t eventtime.Time) (start, missing eventtime.Time)
}

// Progress says how far a stream has got.
type Progress struct {
	// Mark promises that no row below it will follow.
	Mark eventtime.Stamp
	// Eager leaves out the partitions that have nothing to read, so it may move back. Steps that answer per event go by it.
	Eager eventtime.Stamp
}

// At is the Progress of a stream that waits for all of its input.
func At(mark eventtime.Stamp) Progress { return Progress{mark, mark} }

func (p Progress) earlier(o Progress) Progress {
	return Progress{eventtime.Earlier(p.Mark, o.Mark), eventtime.Earlier(p.Eager, o.Eager)}
}

// Lag returns the progress with its watermarks held back by d.
func (p Progress) Lag(d time.Duration) Progress {
	p.Mark.W, p.Eager.W = p.Mark.W.Add(-d), p.Eager.W.Add(-d)
	return p
}

// queuedRowsLimit is how many rows may wait for one worker before reading pauses.
const queuedRowsLimit = 1 << 15

// A link carries one step's parcels and marks between all workers. Sending never blocks.
type link struct {
	Step
	node          *node
	index         int
	withheld      eventtime.Time // it was added or reset when events up to this time had been read
	formerLayouts []string
	shownAt       time.Time
	backlog       backlog

	mu         sync.Mutex
	marks      []Progress // by sender
	frontier   Progress   // the lowest mark
	queues     []queue    // by receiver
	spares     []Parcel
	spareBytes int
}

type queue struct {
	parcels []Parcel
	rows    int
}

func (q *queue) moveTo(to *queue) {
	to.parcels, to.rows = append(to.parcels, q.parcels...), to.rows+q.rows
	clear(q.parcels)
	q.parcels, q.rows = q.parcels[:0], 0
}

// Send queues a parcel of so many rows. It leaves with the next mark.
func (p *Port) Send(owner int, parcel Parcel, rows int) {
	if p.Unused() {
		return
	}
	q := &p.outgoing[owner]
	q.parcels, q.rows = append(q.parcels, parcel), q.rows+rows
}

// A Parcel is what a head sends to an owner.
type Parcel interface {
	// Size returns the bytes of memory that it takes.
	Size() int
}

// spareBytes is how much of a step's used parcels is kept for each worker. What a burst needed beyond that is given back.
const spareBytes = 4 << 20

// Recycle offers a used parcel to the step's heads.
func (p *Port) Recycle(parcel Parcel) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spareBytes < spareBytes*len(p.worker.run.workers) {
		l.spares, l.spareBytes = append(l.spares, parcel), l.spareBytes+parcel.Size()
	}
}

// Spare returns a recycled parcel, or nil.
func (p *Port) Spare() (parcel Parcel) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.spares); n > 0 {
		parcel, l.spares[n-1] = l.spares[n-1], nil
		l.spares, l.spareBytes = l.spares[:n-1], l.spareBytes-parcel.Size()
	}
	return parcel
}

// publish sends this worker's parcels and its mark, and wakes those for whom that is news.
func (p *Port) publish() {
	mark := At(eventtime.End())
	for _, f := range p.feeds {
		mark = mark.earlier(f.mark.Lag(p.link.Delay))
	}
	for _, up := range p.upstream {
		mark = mark.earlier(up.done.Lag(p.link.Delay - up.link.Delay - up.link.Holds))
	}
	p.operator.Flush(mark.Mark)
	if p.worker.run.mail != nil {
		mark = p.export(mark)
	}
	p.send(mark)
}

func (p *Port) send(mark Progress) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	l.marks[p.worker.seat()] = mark
	for _, other := range l.marks {
		mark = mark.earlier(other)
	}
	if mark = p.braked(mark); mark.Mark.Before(l.frontier.Mark) { // as after a restore
		mark.Mark = l.frontier.Mark
	}
	advanced := mark != l.frontier
	l.frontier = mark
	for _, receiver := range p.worker.run.workers {
		out, in := &p.outgoing[receiver.seat()], &l.queues[receiver.seat()]
		if !advanced && len(out.parcels) == 0 {
			continue
		}
		if in.rows <= queuedRowsLimit && in.rows+out.rows > queuedRowsLimit {
			p.worker.run.fullQueues.Add(1)
		}
		out.moveTo(in)
		receiver.ports[l.index].Wake()
	}
}

// advance gives the operator its news and a slice of time, and reports whether there was anything to do.
// While work is left it takes no parcels, so that they queue up and pause the readers.
func (p *Port) advance() bool {
	p.Row.Stamp.Origin = eventtime.StepOrigin(p.link.index) // so that a failure is not laid at the last record's door
	if !p.more && !p.news.Load() {
		return false
	}
	if p.enter(); !p.more {
		p.receive()
	}
	p.done, p.more = p.operator.Advance(p.frontier)
	return true
}

// enter lays the worker's time, and any failure, at the step's door.
func (p *Port) enter() {
	p.worker.firing = p
	p.worker.begin(activity{p.link.node, working})
}

func (p *Port) receive() {
	l := p.link
	l.mu.Lock()
	p.news.Store(false)
	p.frontier = l.frontier
	l.queues[p.worker.seat()].moveTo(&p.incoming)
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
