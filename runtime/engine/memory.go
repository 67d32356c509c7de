package engine

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state/spill"
)

// Memory is the budget for state, and the disk that takes the rest.
type Memory struct {
	Budget int
	Disk   *spill.Disk
	// Sharers, if set, is among how many runs the budget is divided now.
	Sharers *atomic.Int64

	held, workers atomic.Int64
}

// CacheShare is the part of the budget that the disk takes once it is in use: one in so many bytes.
const CacheShare = 4

func (m *Memory) budget() int {
	if m.Sharers == nil {
		return m.Budget
	}
	return m.Budget / int(max(m.Sharers.Load(), 1))
}

func (m *Memory) limit() int {
	if m.Disk.InUse() {
		return m.budget() - m.budget()/CacheShare
	}
	return m.budget()
}

func (m *Memory) excess() int { return int(m.held.Load()) - m.limit() }
func (m *Memory) share() int  { return m.limit() / int(m.workers.Load()) }

// unsavedLimit is the size of the changes at which a checkpoint starts, since it holds them all in memory.
func (m *Memory) unsavedLimit() int { return max(m.budget()/4, 16<<20) }

// A Spiller is an Operator that can move state to disk.
type Spiller interface {
	// Weigh is asked often, so its time must not grow with the number of keys.
	Weigh() Weight
	// Spill frees some of its memory, which is so many bytes too much. It reports false if it can free none.
	Spill(excess int) bool
}

// A Weight is memory in bytes.
type Weight struct {
	// Held is what can be spilled, with the room that it is about to grow by.
	Held int
	// Unsaved is about what the next checkpoint will take.
	Unsaved int
}

// Plus returns the sum of two weights.
func (a Weight) Plus(b Weight) Weight { return Weight{a.Held + b.Held, a.Unsaved + b.Unsaved} }

// Shelf returns an empty place for cold state.
func (p *Port) Shelf() *spill.Shelf { return p.worker.run.Memory.Disk.Shelf() }

// Share returns this worker's part of the budget.
func (p *Port) Share() int { return p.worker.run.Memory.share() }

// Saver returns what takes changes for the next checkpoint, or nil if the run keeps none. State is saved as it is spilled.
func (p *Port) Saver() *Saver {
	if !p.Saves() {
		return nil
	}
	s := &p.worker.saver
	s.prefix = statePrefix(p.worker.run.storedStep(p.link.Name))
	return s
}

// Serial returns a number that no stored entry has been given in this way, for the same key.
func (p *Port) Serial() uint64 {
	p.serials++
	return (p.worker.run.serial+p.worker.run.checkpoints+1)<<32 | uint64(p.serials)
}

// MayStop reports whether a checkpoint has waited long enough for timers that are due. The operator may then say
// that no work is left, if it can store how far it has got. It is advanced again after the checkpoint.
func (p *Port) MayStop() bool {
	const mostSlices = 32
	run := p.worker.run
	p.stopped = p.stopped || run.snapshotting && p.slices > min(run.Memory.budget()>>21, mostSlices)
	return p.stopped
}

// A brake holds a step's frontier at a watermark. The zero value does not.
type brake struct {
	on bool
	at eventtime.Time
}

type brakes struct{ wanted, applied brake }

// Brake keeps the step's frontier from passing a watermark, which must be beyond it, or with eventtime.Max lets it go.
// A checkpoint has to take all events up to the frontier, so this spreads those that wait on disk over many.
func (p *Port) Brake(at eventtime.Time) { p.brakes.wanted = brake{at != eventtime.Max, at} }

// braked applies this worker's brake, and returns a frontier held back by those of all. It needs the link's lock.
func (p *Port) braked(frontier Progress) Progress {
	run := p.worker.run
	if !run.snapshotting { // all workers must save at the same frontier
		p.brakes.applied = p.brakes.wanted
	}
	for _, w := range run.workers {
		if b := w.ports[p.link.index].brakes.applied; b.on {
			frontier = frontier.earlier(At(eventtime.Mark(b.at)))
		}
	}
	return frontier
}

// How much one step of work is taken to add to the state, at most.
const (
	loadGrowth    = 256
	readGrowth    = 128 << 10
	advanceGrowth = 1 << 20
)

// grow weighs the worker's state if it may have come near the budget, which is seldom for a job that fits.
func (w *Worker) grow(bytes int) {
	if w.headroom -= bytes; w.headroom < 0 {
		w.relieve()
	}
}

// relieve spills the heaviest steps for as long as the budget is exceeded and this worker has more than its share.
func (w *Worker) relieve() {
	m := w.run.Memory
	for w.weigh(); m.excess() > 0 && w.weight.Held > m.share() && w.spill(min(m.excess(), w.weight.Held-m.share())); {
		w.weigh()
	}
	// A table may double at any time.
	w.headroom = min((m.limit()-2*int(m.held.Load()))/2/int(m.workers.Load()), m.unsavedLimit()/2)
	w.headroom = max(w.headroom, min(m.budget()/16, advanceGrowth-1))
}

func (w *Worker) weigh() {
	run, total := w.run, Weight{Unsaved: 2 * w.saver.delta.Size()}
	for _, p := range w.ports {
		if s, ok := p.operator.(Spiller); ok {
			p.weight = s.Weigh()
			total = total.Plus(p.weight)
		}
	}
	grown := total.Held - w.weight.Held
	if run.Memory.held.Add(int64(grown)); run.Memory.excess() > 0 && total.Held <= run.Memory.share() && grown > 0 {
		run.wakeAll() // one that has more may be resting
	}
	unsaved := run.unsavedBytes.Add(int64(total.Unsaved - w.weight.Unsaved))
	if w.weight = total; int(unsaved) > run.Memory.unsavedLimit() && run.concurrent && run.Store != nil && !run.mustSave.Swap(true) {
		run.attention.Raise()
	}
}

func (w *Worker) spill(excess int) bool {
	firing := w.firing
	for _, p := range slices.SortedFunc(slices.Values(w.ports), func(a, b *Port) int { return cmp.Compare(b.weight.Held, a.weight.Held) }) {
		if p.weight.Held == 0 {
			break
		}
		if p.enter(); p.operator.(Spiller).Spill(excess) {
			p.publish() // a head may have left its part to the owners
			w.firing = firing
			return true
		}
	}
	w.firing = firing
	return false
}

// WeighAll returns the weight of an operator's parts.
func WeighAll(parts ...Spiller) (sum Weight) {
	for _, part := range parts {
		sum = sum.Plus(part.Weigh())
	}
	return sum
}

// SpillHeaviest spills the heaviest of the parts that can be, and reports whether any could.
func SpillHeaviest(excess int, parts ...Spiller) bool {
	slices.SortStableFunc(parts, func(a, b Spiller) int { return cmp.Compare(b.Weigh().Held, a.Weigh().Held) })
	return slices.ContainsFunc(parts, func(part Spiller) bool { return part.Weigh().Held > 0 && part.Spill(excess) })
}

// leaveMemory takes the run's workers out of the budget, and closes the disk after the last.
func (r *Run) leaveMemory() error {
	for _, w := range r.workers {
		r.Memory.held.Add(int64(-w.weight.Held))
		r.Memory.workers.Add(-1)
	}
	if r.Memory.workers.Load() > 0 {
		return nil
	}
	return r.Memory.Disk.Close()
}
