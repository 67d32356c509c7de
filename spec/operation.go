package spec

import (
	"fmt"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
)

// An Operation is what a stream does between where and select.
type Operation int

// The operations.
const (
	None Operation = iota
	Flatten
	FixedWindows
	Sessions
	Dedup
	Running
	IntervalJoin // or an inner join with a ttl
	AsOfJoin
	TableJoin
	Process
	AsyncLookup
	Reorder // no spec has it: the generator adds it
)

// Operation returns the stream's one operation.
func (s *Stream) Operation() Operation {
	switch {
	case s.Window != nil && s.Window.Kind == Session:
		return Sessions
	case s.Window != nil:
		return FixedWindows
	case s.Reorders:
		return Reorder
	case s.Join != nil && s.Join.table:
		return TableJoin
	case s.Join != nil && s.Join.AsOf.IsSet():
		return AsOfJoin
	case s.Join != nil:
		return IntervalJoin
	case s.Process.IsSet():
		return Process
	case s.Lookup != nil:
		return AsyncLookup
	case s.Dedup.IsSet():
		return Dedup
	case s.Flatten.IsSet():
		return Flatten
	case s.TTL.At.IsSet():
		return Running
	}
	return None
}

// CallsLate reports whether an event can come too late for the stream.
func (s *Stream) CallsLate() bool {
	return s.Window != nil || s.Join != nil && (s.Join.Between.IsSet() || s.Join.AsOf.IsSet()) || s.IsInTimeOrder()
}

// IsInTimeOrder reports whether the stream is a process whose events wait for the watermark.
func (s *Stream) IsInTimeOrder() bool { return s.Process.IsSet() && s.Order.Value == "time" }

// A TTL is how long a key's state is kept.
type TTL struct {
	At     Text
	Length time.Duration // 0 is forever
}

func (p *parser) ttl(e entry) TTL {
	t := p.word(e, "a duration, or forever")
	if t.Value == "forever" {
		return TTL{At: e.key}
	}
	length, err := config.ParseDuration(t.Value)
	if t.IsSet() && (err != nil || length <= 0) {
		p.mistakes.Add(t.Mistake("a ttl is a duration above zero, or forever", "write ttl: 24h, or ttl: forever"))
	}
	return TTL{e.key, max(length, 0)}
}

// A Top keeps the first rows of each window.
type Top struct {
	At   Text
	N    int
	By   []Order
	Per  []Text
	Rank Text
}

// An Order sorts by one output field.
type Order struct {
	Field      Text
	Descending bool
}

var topRules = []rule[Top]{
	{"n", "3", func(p *parser, top *Top, e entry) { top.N = p.count(e, 1, 1<<30) }},
	{"by", "[Amount desc]", func(p *parser, top *Top, e entry) {
		for _, t := range p.fieldNames(e) {
			field, direction, _ := strings.Cut(t.Value, " ")
			if direction = strings.ToLower(strings.TrimSpace(direction)); direction != "" && direction != "asc" && direction != "desc" {
				p.mistakes.Add(t.Mistake(fmt.Sprintf("%q is not an order", t.Value), "write an output field, and desc to put the greatest first"))
			}
			t.Value = field
			top.By = append(top.By, Order{t, direction == "desc"})
		}
	}},
	{"per", "", func(p *parser, top *Top, e entry) { top.Per = p.fieldNames(e) }},
	{"rank", "", func(p *parser, top *Top, e entry) { top.Rank = p.word(e, "an output field") }},
}

func (p *parser) top(e entry) *Top {
	top := &Top{At: e.key}
	readGroup(p, e, top, topRules, noSettings)
	return top
}

// checkOperation reports whether the stream's keys make one operation.
func (p *parser) checkOperation(s *Stream) bool {
	var given []Text
	if s.Window != nil {
		given = append(given, s.Window.At)
	}
	if s.Join != nil {
		given = append(given, s.Join.At)
	}
	if s.Lookup != nil {
		given = append(given, s.Lookup.At)
	}
	for _, t := range []Text{s.Dedup, s.Flatten, s.Process} {
		if t.IsSet() {
			given = append(given, t)
		}
	}
	var at Text
	var cause, fix string
	switch op := s.Operation(); {
	case len(given) > 1:
		at, cause, fix = given[1], "a stream has at most one operation", "move this one to a stream of its own"
	case s.Top != nil && op != FixedWindows:
		at, cause, fix = s.Top.At, "top ranks the rows that share a window, so it needs a tumbling, sliding or cumulative one", "add one, as in window: {tumbling: 1m}"
	case s.TTL.At.IsSet() && op != Dedup && op != Running && op != Process && s.Join == nil:
		at, cause, fix = s.TTL.At, "ttl is for dedup, running aggregates, joins and process, whose state nothing else frees", "remove it"
	case op == Dedup && len(s.Key) == 0:
		at, cause, fix = s.Dedup, "dedup needs a key, which says what a duplicate is", "add one, as in key: [ID]"
	case op == Dedup && !s.TTL.At.IsSet():
		at, cause, fix = s.Dedup, "dedup needs a ttl, which says how long a key is remembered", "add ttl: 24h, or ttl: forever"
	case s.Order.IsSet() && op != Process:
		at, cause, fix = s.Order, "order is for process", "remove it"
	case op == Process && !s.Order.IsSet():
		at, cause = s.Process, "process needs an order"
		fix = "add order: arrival, for events to come at once, or order: time, for them to wait for the watermark and come sorted"
	case op == Process && !s.TTL.At.IsSet():
		at, cause, fix = s.Process, "process needs a ttl, which says how long a key's state outlives its last event", "add ttl: 24h, or ttl: forever"
	case op == Process && len(s.Select) > 0:
		at, cause, fix = s.Select[0].Name, "the rows of a process are those that it emits", "remove select, or move it to a stream that reads this one"
	case op == AsyncLookup && len(s.Key) > 0 && s.Lookup.Cache == 0:
		at, cause, fix = s.Key[0].Name, "the key of a lookup says which events share a cached result, but it has no cache", "add cache: 1m to lookup, or remove key"
	case len(s.Key) > 0 && (op == None || op == Flatten):
		at, cause = s.Key[0].Name, "a key needs a window or a ttl"
		fix = "add window: {tumbling: 1m}; or, for a running aggregate, ttl: 24h or ttl: forever"
	default:
		return true
	}
	p.mistakes.Add(at.Mistake(cause, fix))
	return false
}
