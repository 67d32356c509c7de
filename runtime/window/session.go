package window

import (
	"slices"
	"sort"
	"time"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/keyed"
	"github.com/streamgen/streamgen/runtime/state"
)

// Sessions is the operator for windows that last until a key has been silent for a gap.
type Sessions[T, A any] struct {
	*keyed.Exchange[T, sessionList[A]]
	step *sessions[T, A]
}

// SessionFuncs are the generated parts of a stream with sessions.
type SessionFuncs[T, A any] struct {
	Funcs[A]
	Add  func(acc *A, event *T)
	Late func(event *T)
}

// NewSessions attaches a Sessions to a port.
func NewSessions[T, A any](port *engine.Port, gap time.Duration, options Options, events keyed.Events[T], funcs SessionFuncs[T, A]) *Sessions[T, A] {
	step := &sessions[T, A]{funcs: funcs, Options: options, port: port, gap: gap}
	s := &Sessions[T, A]{keyed.NewExchange(port, events, step, keyed.Waits), step}
	port.Attach(s)
	return s
}

// Add takes the port's current row. Only its owner can tell if it is late, but it cannot be unless its own session would be.
func (s *Sessions[T, A]) Add(key string, event *T) {
	row := s.step.port.Row
	s.Send(key, event, row.Stamp.W > row.Time && s.step.isClosed(row.Time.Add(s.step.gap), row.Stamp.W))
}

// ShowOpen implements engine.Windowed.
func (s *Sessions[T, A]) ShowOpen(eventtime.Time, bool) {
	s.Each(func(key state.Key, list *sessionList[A]) (shown bool) {
		for i := range list.len() {
			if open := list.at(i); open.changed {
				s.step.fire(key, open)
				shown = true
			}
		}
		return shown
	})
}

// Whole implements engine.Windowed.
func (s *Sessions[T, A]) Whole(t eventtime.Time) (start, missing eventtime.Time) {
	return t.Add(s.step.gap).Add(1), t.Add(s.step.gap).Add(s.step.gap)
}

type session[A any] struct {
	Bounds
	fired, changed bool
	acc            A
	shown          engine.Shown
}

// A sessionList holds one key's sessions in order. Most keys have one, which then needs no memory of its own.
type sessionList[A any] struct {
	last  session[A]
	older []session[A]
}

func (l *sessionList[A]) len() int {
	if l.last.Start == l.last.End {
		return 0
	}
	return len(l.older) + 1
}

func (l *sessionList[A]) at(i int) *session[A] {
	if i < len(l.older) {
		return &l.older[i]
	}
	return &l.last
}

type sessions[T, A any] struct {
	Options
	funcs  SessionFuncs[T, A]
	port   *engine.Port
	gap    time.Duration
	spares [][]session[A]
}

func (s *sessions[T, A]) isClosed(end, w eventtime.Time) bool {
	return w >= s.port.Due(end.Add(s.Lateness))
}

// splice replaces the sessions from i up to j.
func (s *sessions[T, A]) splice(l *sessionList[A], i, j int, with ...session[A]) {
	switch {
	case l.len()+len(with) == j-i: // none is left
		l.last = session[A]{}
		clear(l.older)
		l.older = l.older[:0]
	case l.len() == 0:
		l.last = with[0]
	default:
		if n := len(s.spares); l.older == nil && n > 0 {
			l.older, s.spares = s.spares[n-1], s.spares[:n-1]
		}
		l.older = append(l.older, l.last)
		all := l.older
		if i == 0 && len(with) == 0 && len(all) > 16 { // dropping the oldest of many moves none
			clear(all[:j])
			all = all[j:]
		} else {
			all = slices.Replace(all, i, j, with...)
		}
		l.last, all[len(all)-1] = all[len(all)-1], session[A]{}
		l.older = all[:len(all)-1]
	}
	if len(l.older) == 0 && l.older != nil {
		if len(s.spares) < 1<<14 {
			s.spares = append(s.spares, l.older)
		}
		l.older = nil
	}
}

func (s *sessions[T, A]) Take(key state.Key, l *sessionList[A], event *T) (eventtime.Time, bool) {
	row := *s.port.Row
	w := row.Stamp.W
	if l.len() > 0 && s.port.Due(l.at(0).End) <= w {
		s.Ring(key, l, w)
		*s.port.Row = row
	}
	into := s.place(l, Bounds{row.Time, row.Time.Add(s.gap)}, w)
	if into == nil {
		s.port.CountLate(row.Time.Add(s.gap).Add(s.Lateness))
		s.funcs.Late(event)
		return s.alarm(l)
	}
	s.funcs.Add(&into.acc, event)
	if into.changed, into.fired = true, s.port.Due(into.End) <= w; into.fired {
		s.fire(key, into)
	}
	return s.alarm(l)
}

// place returns the session that an event's own joins, merged with all that it overlaps or touches, unless that is closed.
func (s *sessions[T, A]) place(l *sessionList[A], own Bounds, w eventtime.Time) *session[A] {
	n := l.len()
	if n > 0 && own.Start >= l.last.Start && own.Start <= l.last.End {
		l.last.End = max(l.last.End, own.End)
		return &l.last
	}
	i := sort.Search(n, func(i int) bool { return l.at(i).End >= own.Start })
	j := i
	for j < n && l.at(j).Start <= own.End {
		j++
	}
	if i == j {
		if s.isClosed(own.End, w) {
			return nil
		}
		s.splice(l, i, i, session[A]{Bounds: own})
		return l.at(i)
	}
	into := l.at(i)
	into.Bounds = Bounds{min(into.Start, own.Start), max(l.at(j-1).End, own.End)}
	for k := i + 1; k < j; k++ {
		s.funcs.Merge(&into.acc, &l.at(k).acc)
		into.shown += l.at(k).shown
	}
	if j > i+1 {
		s.splice(l, i+1, j)
	}
	return l.at(i)
}

func (s *sessions[T, A]) Ring(key state.Key, l *sessionList[A], w eventtime.Time) (eventtime.Time, bool) {
	for i := s.firstOpen(l); i < l.len() && s.port.Due(l.at(i).End) <= w; i++ {
		l.at(i).fired = true
		s.fire(key, l.at(i))
	}
	closed := 0
	for closed < l.len() && s.isClosed(l.at(closed).End, w) {
		closed++
	}
	if closed > 0 {
		s.splice(l, 0, closed)
	}
	return s.alarm(l)
}

// firstOpen returns the index of the first session that has not fired. All that follow it are open too.
func (s *sessions[T, A]) firstOpen(l *sessionList[A]) int {
	if !l.at(0).fired {
		return 0
	}
	return sort.Search(l.len(), func(i int) bool { return !l.at(i).fired })
}

func (s *sessions[T, A]) alarm(l *sessionList[A]) (eventtime.Time, bool) {
	if l.len() == 0 {
		return eventtime.Max, false
	}
	at := l.at(0).End.Add(s.Lateness)
	if i := s.firstOpen(l); i < l.len() {
		at = min(at, l.at(i).End)
	}
	return at, true
}

func (s *sessions[T, A]) fire(key state.Key, one *session[A]) {
	one.changed = false
	if missed := s.port.Missed(); missed != eventtime.Min && one.Start <= missed.Add(s.gap) {
		return
	}
	*s.port.Row = eventtime.Row{Time: one.End - 1, Stamp: s.port.TimerStamp(one.End, key.Hash())}
	if s.Deletes {
		s.port.Show(false)
	}
	s.funcs.Fire(key.Text(), &one.acc, s.window(one.Bounds))
	if s.Deletes {
		one.shown = s.port.Replace(one.shown)
	}
}

func (s *sessions[T, A]) Code(l *sessionList[A], c *binwire.Coder) eventtime.Time {
	n := c.Len(l.len())
	if c.Reading() && n > 1 {
		l.older = make([]session[A], n-1)
	}
	for i := range n {
		one := l.at(i)
		binwire.Int(c, &one.Start)
		binwire.Int(c, &one.End)
		binwire.Bool(c, &one.fired)
		binwire.Bool(c, &one.changed)
		binwire.String(c, &one.shown)
		s.funcs.Code(&one.acc, c)
	}
	alarm, _ := s.alarm(l)
	return alarm
}
