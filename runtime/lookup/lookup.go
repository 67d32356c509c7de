// Package lookup holds the step that calls a user's function for each event, many at a time, and keeps their order.
//
// All of a lookup's events go to one owner and wait there in one queue. So the order, the limit on calls and
// the cache are the same at any parallelism, and only the hand-over to the calling goroutines needs a lock.
package lookup

import (
	"context"
	"fmt"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
)

// Options are those of a lookup in the spec.
type Options struct {
	Concurrency int
	Timeout     time.Duration // of each attempt
	Retries     int
	Cache       time.Duration // 0 is none
	Skip        bool          // an event whose call fails does not stop the job
}

// Funcs is what a Lookup needs of the user's and the generated code.
type Funcs[In, T any] struct {
	Call func(context.Context, *In) (T, error)
	Code binwire.Func[In]
	// Layout is a fingerprint of Code. A struct may change between runs, unless events wait in the checkpoint.
	Layout string
	// Pass makes the row of the port's current event. Strings are safe to keep.
	Pass func(in *In, result *T)
	// Failed takes its place for an event that is skipped.
	Failed func(in *In)
}

// A Lookup is the engine.Operator of a lookup step.
type Lookup[In, T any] struct {
	port    *engine.Port
	options Options
	funcs   Funcs[In, T]
	group   int // whose owner makes the calls

	outgoing *parcel
	writer   binwire.Coder
	keeper   state.Keeper

	queue    queue[T]
	admitted int       // the events before this one have been given a call
	orphans  ring[int] // except these, which shared one that failed
	open     int       // calls that the pool has yet to give back
	pool     *pool[T]
	cache    cache[T]
	batch    []*call[T] // scratch
	stored   stored

	reader binwire.Coder
	in     In
	result T
}

const (
	// backlogWeight is how many small events may wait before reading pauses. It lets the calls go on
	// at full pace for some seconds while a slow one holds up the rows.
	backlogWeight = 1 << 15
	// spareCalls are queued beyond the concurrency, so that calls go on while the worker is busy elsewhere.
	spareCalls  = 512
	sliceEvents = 8192 // handled in one step
)

// New attaches a Lookup to a port.
func New[In, T any](port *engine.Port, options Options, funcs Funcs[In, T]) *Lookup[In, T] {
	l := &Lookup[In, T]{port: port, options: options, funcs: funcs, group: state.KeyOf(port.Name()).Group()}
	l.pool = &pool[T]{port: port, options: options, invoke: l.invoke}
	l.cache = cache[T]{life: options.Cache, calls: map[string]*call[T]{}}
	port.Attach(l)
	port.LimitBacklog(backlogWeight + options.Concurrency)
	return l
}

// invoke calls the user's function with a copy of an event. It runs off the worker.
func (l *Lookup[In, T]) invoke(ctx context.Context, body []byte) (result T, err error) {
	in, c := new(In), binwire.Read(body)
	if l.funcs.Code(&c, in); c.Err() != nil {
		panic(c.Err()) // from the user's own marshaler
	}
	return l.funcs.Call(ctx, in)
}

// Advance implements engine.Operator.
func (l *Lookup[In, T]) Advance(frontier engine.Progress) (done engine.Progress, more bool) {
	if l.port.Owner(l.group) != l.port.Index() {
		return frontier, false
	}
	now := l.port.Now()
	l.collect(now)
	more = l.admit(now)
	more = l.release() || more
	if lowest, ok := l.queue.lowest(); ok {
		frontier = engine.Progress{Mark: eventtime.Earlier(frontier.Mark, lowest), Eager: eventtime.Earlier(frontier.Eager, lowest)}
	}
	return frontier, more
}

// collect takes back the calls that have finished.
func (l *Lookup[In, T]) collect(now time.Time) {
	l.batch = l.pool.collect(l.batch)
	for _, c := range l.batch {
		l.open--
		l.cache.settle(c, now)
		// Errors are not shared: the next call may well succeed.
		if c.err != nil {
			for _, i := range c.followers {
				e := l.queue.at(i)
				e.call, e.letDown = nil, e.letDown+1
				l.orphans.push(i)
			}
		}
		c.done, c.followers, c.body = true, nil, nil
	}
	l.cache.sweep(now)
	l.resetBatch()
}

func (l *Lookup[In, T]) resetBatch() {
	clear(l.batch)
	l.batch = l.batch[:0]
}

// admit finds or starts a call for the next events, and reports whether it stopped only for want of time.
func (l *Lookup[In, T]) admit(now time.Time) (more bool) {
	budget := sliceEvents
	for ; budget > 0 && l.open < l.options.Concurrency+spareCalls; budget-- {
		if l.orphans.len() > 0 {
			l.assign(l.orphans.pop(), now)
			continue
		}
		if l.admitted == l.queue.end {
			break
		}
		l.assign(l.admitted, now)
		l.admitted++
	}
	l.pool.start(l.batch)
	l.resetBatch()
	return budget == 0
}

// patience is how many failing calls an event waits for before it makes its own.
// Without a limit, the events of a key that always fails would be tried one at a time.
const patience = 2

func (l *Lookup[In, T]) assign(i int, now time.Time) {
	e := l.queue.at(i)
	switch shared := l.cache.find(e.cacheKey(), now); {
	case shared != nil && shared.done:
		e.call = shared
	case shared != nil && e.letDown < patience:
		e.call, shared.followers = shared, append(shared.followers, i)
	default:
		e.call = &call[T]{body: e.body}
		l.cache.begin(e.cacheKey(), e.call)
		l.batch, l.open = append(l.batch, e.call), l.open+1
	}
}

// release makes the rows of the oldest events, up to the first whose call is open.
// It reports whether it stopped only for want of time.
func (l *Lookup[In, T]) release() (more bool) {
	budget, freed := sliceEvents, 0
	for ; budget > 0 && l.queue.len() > 0; budget-- {
		if c := l.queue.at(l.queue.first).call; c == nil || !c.done {
			break
		}
		e := l.queue.pop()
		freed += e.weight()
		l.hand(&e)
	}
	l.port.AddBacklog(-freed)
	return budget == 0
}

func (l *Lookup[In, T]) hand(e *entry[T]) {
	*l.port.Row = e.Row
	l.reader.Borrow(e.body)
	if l.funcs.Code(&l.reader, &l.in); l.reader.Err() != nil {
		panic(l.reader.Err())
	}
	switch c := e.call; {
	case c.err == nil:
		l.result = c.result
		l.funcs.Pass(&l.in, &l.result)
	case isPanic(c.err):
		l.port.Fail(c.err)
	case l.options.Skip:
		l.port.CountFailed(c.err)
		l.funcs.Failed(&l.in)
	default:
		l.port.Fail(fmt.Errorf("%w\nTo go on without the events whose lookup fails, give it on_error: skip", c.err))
	}
}
