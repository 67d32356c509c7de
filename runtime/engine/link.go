package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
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
	index    int
	withheld eventtime.Time // it was added or reset when events up to this time had been read
	shownAt  time.Time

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
	frontier Progress
	done     Progress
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
func (p *Port) Send(owner int, parcel Parcel, rows int) {
	q := &p.outgoing[owner]
	q.parcels, q.rows = append(q.parcels, parcel), q.rows+rows
}

// A Parcel is what a head sends to an owner.
type Parcel interface {
	// Size returns the bytes of memory that it takes.
	Size() int
}

// spareBytes is how much of a step's used parcels is kept for each worker. What a burst needed beyond that is given back.
const spareBytes = 2 << 20

// Recycle offers a used parcel to the step's heads.
func (p *Port) Recycle(parcel Parcel) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spareBytes < spareBytes*len(p.outgoing) {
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

// Done returns the watermark up to which the step's timers have fired, in this run or the one before.
func (p *Port) Done() eventtime.Time { return p.done.Mark.W }

// Progress returns what the operator's Advance last did.
func (p *Port) Progress() Progress { return p.done }

// Hold counts bytes of state that wait for the frontier to reach them, or no longer do. Past a limit, readers wait too.
func (p *Port) Hold(bytes int) {
	run := p.worker.run
	if now := run.heldBytes.Add(int64(bytes)); now <= heldBytesLimit && now-int64(bytes) > heldBytesLimit {
		run.wakeAll()
	}
}

// Saves reports whether the run keeps checkpoints.
func (p *Port) Saves() bool { return p.worker.run.Store != nil }

// Missed returns the time up to which the step may have missed rows, so that a window from then or before may be partial.
func (p *Port) Missed() eventtime.Time {
	missed := p.link.withheld
	for _, f := range p.feeds {
		missed = max(missed, eventtime.Time(f.source.incomplete.Load()))
	}
	for _, up := range p.upstream {
		t := up.Missed()
		if windowed, ok := up.operator.(Windowed); ok && t != eventtime.Min {
			_, t = windowed.Whole(t)
		}
		missed = max(missed, t.Add(up.link.Reach))
	}
	return missed
}

// LastWatermark returns the highest watermark that any partition of the step's sources had. It is for when all input has ended.
func (p *Port) LastWatermark() eventtime.Time {
	last := eventtime.Min
	for _, f := range p.feeds {
		for _, part := range f.source.partitions {
			last = max(last, part.w)
		}
	}
	for _, up := range p.upstream {
		last = max(last, up.LastWatermark())
	}
	return last
}

// IsSkipped reports whether --skip names the record of an event that has waited in the checkpoint.
func (p *Port) IsSkipped(stamp eventtime.Stamp) bool {
	run := p.worker.run
	if len(run.Skip) == 0 {
		return false
	}
	from := run.partitionOf(stamp)
	if from == nil || !slices.Contains(from.skips, stamp.Seq) {
		return false
	}
	run.Log.Warn("dropping a stored event that --skip names", "stream", p.link.Name, "record", from.locate(stamp.Seq))
	return true
}

// GiveUp returns the error for a part of the step's state that no longer fits, unless --reset allows dropping it.
func (p *Port) GiveUp(cause string) error {
	if run := p.worker.run; run.isReset(p.link.Name) {
		run.Log.Warn("dropping a stored event", "stream", p.link.Name, "cause", cause)
		return nil
	}
	return fmt.Errorf("%s.\nRun the job as it was until they are handled, or drop them with --reset %s", cause, p.link.Name)
}

// CountLate counts an event that came too late.
func (p *Port) CountLate() { p.late++ }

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
	p.send(mark)
}

func (p *Port) send(mark Progress) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	l.marks[p.worker.index] = mark
	for _, other := range l.marks {
		mark = mark.earlier(other)
	}
	if mark.Mark.Before(l.frontier.Mark) { // as after a restore
		mark.Mark = l.frontier.Mark
	}
	advanced := mark != l.frontier
	l.frontier = mark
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
		receiver.wakeup.Raise()
	}
}

// advance gives the operator its news and a slice of time, and reports whether there was anything to do.
// While work is left it takes no parcels, so that they queue up and pause the readers.
func (p *Port) advance() bool {
	p.Row.Stamp.Origin = eventtime.StepOrigin(p.link.index) // so that a failure is not laid at the last record's door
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
