package engine

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A Port is one worker's end of a step's link.
type Port struct {
	// Row is the worker's current row: an operator reads it for rows that come, and sets it for rows that it makes.
	Row *eventtime.Row

	worker   *Worker
	link     *link
	operator Operator
	feeds    []*feed // what the mark is made of
	upstream []*Port
	gates    []*backlog // of the steps downstream

	outgoing []queue // by receiver
	incoming queue
	news     atomic.Bool // the link has parcels or a new frontier
	more     bool        // the operator has work left
	frontier Progress
	done     Progress

	brakes  brakes
	weight  Weight
	serials uint32
	slices  int  // of work, for the checkpoint that is being taken
	stopped bool // it has left some until after that

	made, late, failed int64
	madeSoFar          atomic.Int64 // made, as of when it was last published
	lastFailure        error
	lastFailed         eventtime.Stamp
	lateSamples        samples
	lateness           lateness
}

// Attach makes op this worker's share of the step.
func (p *Port) Attach(op Operator) { p.operator = op }

// Name returns the step's name.
func (p *Port) Name() string { return p.link.Name }

// Wake has the operator advanced soon. Any goroutine may call it.
func (p *Port) Wake() {
	p.news.Store(true)
	p.worker.wakeup.Raise()
}

// First returns the first worker's share of the step, once that is attached, for what all of them have in common.
func (p *Port) First() Operator { return p.worker.run.workers[0].ports[p.link.index].operator }

// Workers returns the number of owners.
func (p *Port) Workers() int { return len(p.outgoing) }

// Index returns this worker's place among the owners.
func (p *Port) Index() int { return p.worker.seat() }

// IsFirst reports whether this is the first of the workers that share a store. Its changes are applied before the others'.
func (p *Port) IsFirst() bool { return p.worker.index == 0 }

// Owner returns the worker that holds a key group's state.
func (p *Port) Owner(group int) int { return int(p.worker.run.owners[group]) }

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

// DoneByAll returns how far the step has got on every worker. It is for Save.
func (p *Port) DoneByAll() eventtime.Time { return p.worker.run.doneBy(p.link) }

// Frontier returns the watermark up to which all input has arrived.
func (p *Port) Frontier() eventtime.Time { return p.frontier.Mark.W }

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
		last = max(last, f.source.highest())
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

// CountFailed counts an event that the step goes on without.
func (p *Port) CountFailed(cause error) {
	p.failed, p.lastFailure, p.lastFailed = p.failed+1, cause, p.Row.Stamp
}

// Fail stops the job because of the current row. It does not return.
func (p *Port) Fail(err error) { fail(p.blame(err)) }

// blame adds to an error the stream, and which record or row it was handling.
func (p *Port) blame(err error) error {
	if from := p.worker.run.partitionOf(p.Row.Stamp); from != nil {
		return from.blame(p.Row.Stamp.Seq, fmt.Errorf("stream %s: %w", p.link.Name, err))
	}
	for _, l := range p.worker.run.links[:p.link.index] {
		if eventtime.StepOrigin(l.index) == p.Row.Stamp.Origin {
			return fmt.Errorf("stream %s: taking the row that %s made for %s: %w", p.link.Name, l.Name, p.Row.Time, err)
		}
	}
	return fmt.Errorf("stream %s: making the row for %s: %w", p.link.Name, p.Row.Time, err)
}
