package keyed

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/state"
	"github.com/streamgen/streamgen/runtime/stream"
)

// A Process runs the user's type S as the state of each key.
type Process[T, S any] = Exchange[T, instance[S]]

// ProcessFuncs are the user's methods, and the generated parts of a process. R is the type of its rows.
type ProcessFuncs[T, S, R any] struct {
	OnEvent func(*S, *stream.Context[R], *T)
	OnTimer func(*S, *stream.Context[R], time.Time) // may be nil
	Code    binwire.Func[S]
	Emit    func(*R)
}

// NewProcess attaches a Process to a port. Its timing is Sorts or Rings.
func NewProcess[T, S, R any](port *engine.Port, ttl TTL, timing Timing, events Events[T], funcs ProcessFuncs[T, S, R]) *Process[T, S] {
	p := &process[T, S, R]{port: port, ttl: ttl, funcs: funcs}
	p.context, events.own = stream.NewContext(p), true
	return NewExchange(port, events, p, timing)
}

type instance[S any] struct {
	state S
	expiry
	timers []eventtime.Time // in order
}

// A process is the Step, and the stream.Host of the user's methods.
type process[T, S, R any] struct {
	port    *engine.Port
	ttl     TTL
	funcs   ProcessFuncs[T, S, R]
	context *stream.Context[R]

	current *instance[S]
	cleared bool
	row     R
	spares  [][]eventtime.Time
}

func (p *process[T, S, R]) Take(key state.Key, in *instance[S], event *T) (eventtime.Time, bool) {
	row := p.port.Row
	own := *row
	row.Stamp = eventtime.Start()
	p.fire(key, in, own.Stamp.W)

	*row = own
	row.Stamp.Index = eventtime.SubIndex(own.Stamp.Index)
	p.enter(in, own.Stamp.W)
	p.funcs.OnEvent(&in.state, p.context, event)
	p.leave(in)
	p.fire(key, in, own.Stamp.W) // those that it has set in the past
	return p.alarm(in)
}

func (p *process[T, S, R]) Ring(key state.Key, in *instance[S], w eventtime.Time) (eventtime.Time, bool) {
	p.port.Row.Stamp = eventtime.Start()
	if w == eventtime.Max {
		p.finish(key, in)
	} else {
		p.fire(key, in, w)
	}
	in.expire(w)
	return p.alarm(in)
}

func (in *instance[S]) expire(w eventtime.Time) {
	if w >= in.time() {
		in.state, in.expiry = *new(S), 0
	}
}

// dropTimer keeps a short list's memory for the next timer, and never moves a long list for its first.
func (in *instance[S]) dropTimer(i int) {
	if i == 0 && len(in.timers) > 16 {
		in.timers = in.timers[1:]
	} else {
		in.timers = slices.Delete(in.timers, i, i+1)
	}
}

// enter prepares for a call that meets the watermark w. Every call counts as a write.
func (p *process[T, S, R]) enter(in *instance[S], w eventtime.Time) {
	in.expire(w)
	in.renew(p.port.Row, p.ttl)
	p.current, p.cleared = in, false
}

func (p *process[T, S, R]) leave(in *instance[S]) {
	if p.current = nil; p.cleared && reflect.ValueOf(&in.state).Elem().IsZero() { // it may have been written since
		in.expiry = 0
	}
}

const (
	// stuckTimers is how many timers of one key may fire without its time moving on.
	stuckTimers = 10_000
	// lastTimers is how many of a key's timers fire after the input's last watermark, beyond those that were set by then.
	// Without a limit, a timer that sets the next would keep a bounded run going for ever.
	lastTimers = 100
)

// fire calls OnTimer for each timer up to w.
func (p *process[T, S, R]) fire(key state.Key, in *instance[S], w eventtime.Time) {
	for stuck := 0; len(in.timers) > 0 && in.timers[0] <= w; {
		if stuck++; p.fireNext(key, in) {
			stuck = 0
		} else if stuck > stuckTimers {
			panic(fmt.Sprintf("OnTimer has set a timer that is already due %d times in a row; set it later than c.Time()", stuckTimers))
		}
	}
}

// fireNext reports whether the timer was later than what came before it. If not, its rows take the place of that.
func (p *process[T, S, R]) fireNext(key state.Key, in *instance[S]) (later bool) {
	row, at := p.port.Row, in.timers[0]
	row.Time = at
	in.dropTimer(0)
	stamp := p.port.TimerStamp(at, key.Hash())
	if later = row.Stamp.Before(stamp); later {
		row.Stamp = stamp
	}
	p.enter(in, max(at, row.Stamp.W))
	p.funcs.OnTimer(&in.state, p.context, at.UTC())
	p.leave(in)
	return later
}

// finish fires a key's timers at the end of the input.
func (p *process[T, S, R]) finish(key state.Key, in *instance[S]) {
	if len(in.timers) == 0 {
		return
	}
	p.fire(key, in, p.port.LastWatermark())
	for left := len(in.timers) + lastTimers; left > 0 && len(in.timers) > 0; left-- {
		p.fireNext(key, in)
	}
	in.timers = in.timers[:0]
}

func (p *process[T, S, R]) alarm(in *instance[S]) (at eventtime.Time, keep bool) {
	if at = eventtime.Max; in.expiry != 0 {
		at = in.time()
	}
	if len(in.timers) > 0 {
		return min(at, in.timers[0]), true
	}
	if cap(in.timers) > 0 && len(p.spares) < SliceEvents {
		p.spares = append(p.spares, in.timers)
	}
	in.timers = nil
	return at, in.expiry != 0
}

func (p *process[T, S, R]) Code(in *instance[S], c *binwire.Coder) eventtime.Time {
	binwire.Int(c, &in.expiry)
	binwire.Slice(c, &in.timers, binwire.Int)
	p.funcs.Code(c, &in.state)
	if p.funcs.OnTimer == nil { // the method has been removed
		in.timers = nil
	}
	at, _ := p.alarm(in)
	return at
}

var errOutside = errors.New("a stream.Context was used after the method that got it had returned")

func (p *process[T, S, R]) instance() *instance[S] {
	if p.current == nil {
		panic(errOutside)
	}
	return p.current
}

func (p *process[T, S, R]) Emit(row R) {
	p.instance()
	p.row = row
	p.port.Row.Stamp.Index++
	p.funcs.Emit(&p.row)
}

func (p *process[T, S, R]) findTimer(at time.Time) (in *instance[S], t eventtime.Time, i int, found bool) {
	in, t = p.instance(), min(max(eventtime.FromTime(at), eventtime.Min+1), eventtime.Max-1)
	i, found = slices.BinarySearch(in.timers, t)
	return in, t, i, found
}

func (p *process[T, S, R]) SetTimer(at time.Time) {
	if p.funcs.OnTimer == nil {
		panic("SetTimer was called, but the type has no method OnTimer; add it and run go generate")
	}
	in, t, i, found := p.findTimer(at)
	if n := len(p.spares); in.timers == nil && n > 0 {
		in.timers, p.spares = p.spares[n-1], p.spares[:n-1]
	}
	if !found {
		in.timers = slices.Insert(in.timers, i, t)
	}
}

func (p *process[T, S, R]) DeleteTimer(at time.Time) {
	if in, _, i, found := p.findTimer(at); found {
		in.dropTimer(i)
	}
}

func (p *process[T, S, R]) Clear() { p.instance().state, p.cleared = *new(S), true }

func (p *process[T, S, R]) Time() time.Time { return p.port.Row.Time.UTC() }
