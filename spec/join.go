package spec

import (
	"slices"
	"time"
)

// A Join pairs a stream's input with the rows of another source or stream.
type Join struct {
	At       Text
	With     Text
	On       []Equality
	Between  Text // is set if Lo and Hi are
	Lo, Hi   time.Duration
	AsOf     Text
	KindText Text
	table    bool
}

// An Equality is an expression over from and one over with, which must be equal.
type Equality struct{ Left, Right Text }

// KeepsLeft reports whether an event of from that has no partner makes a row.
func (j *Join) KeepsLeft() bool { return j.KindText.Value == "left" || j.KindText.Value == "full" }

// KeepsRight reports the same of with.
func (j *Join) KeepsRight() bool { return j.KindText.Value == "right" || j.KindText.Value == "full" }

var joinRules = []rule[Join]{
	{"with", "a source or stream", func(p *parser, j *Join, e entry) { j.With = p.word(e, "one source or stream") }},
	{"on", "{FieldOfFrom: FieldOfWith}", (*parser).on},
	{"between", "", (*parser).between},
	{"asof", "", func(p *parser, j *Join, e entry) { j.AsOf = p.flag(e) }},
	{"kind", "", func(p *parser, j *Join, e entry) { j.KindText = p.choice(e, "inner", "left", "right", "full") }},
}

func (p *parser) join(e entry) *Join {
	j := &Join{At: e.key}
	readGroup(p, e, j, joinRules, noSettings)
	return j
}

func (p *parser) on(j *Join, e entry) {
	const example = "{FieldOfFrom: FieldOfWith}"
	entries, ok := p.entries(e, example)
	if ok && len(entries) == 0 {
		p.blameKey(e, "a join needs fields that must be equal", "write on: "+example)
	}
	for _, member := range entries {
		if member.value != nil {
			j.On = append(j.On, Equality{member.key, p.expression(member)})
		}
	}
}

// longestRange keeps sums of ranges far from overflowing.
const longestRange = 10 * 365 * 24 * time.Hour

func (p *parser) between(j *Join, e entry) {
	const fix = "write the least and the greatest of with's time minus from's, as in between: [0s, 15m]"
	items := p.items(e)
	if len(items) != 2 {
		p.blameKey(e, "a range has two ends", fix)
		return
	}
	before := len(p.mistakes)
	j.Between, j.Lo, j.Hi = e.key, p.duration(p.word(items[0], "a duration")), p.duration(p.word(items[1], "a duration"))
	switch {
	case len(p.mistakes) > before:
	case j.Lo > j.Hi:
		p.blameKey(e, "the range ends before it starts, so nothing would pair", fix)
	case j.Lo < -longestRange || j.Hi > longestRange:
		p.blameKey(e, "the range reaches further than ten years", "for a join with no limit in time, write ttl: forever in place of between")
	}
}

// checkJoins runs once all sources are known, since a table decides what kind of join reads it.
func (p *parser) checkJoins() {
	for _, s := range p.job.Streams {
		if s.Join != nil && !s.Broken {
			s.Join.table = slices.ContainsFunc(p.job.Sources, func(src *Source) bool { return src.Name.Value == s.Join.With.Value && len(src.Table) > 0 })
			s.Broken = !p.checkJoin(s)
		}
	}
}

func (p *parser) checkJoin(s *Stream) bool {
	j := s.Join
	limits := slices.DeleteFunc([]Text{j.Between, j.AsOf, s.TTL.At}, func(t Text) bool { return !t.IsSet() })
	var at Text
	var cause, fix string
	switch op := s.Operation(); {
	case len(s.From) > 1:
		at, cause, fix = s.From[1], "a join has one input on each side", "make the union a stream of its own, and join that"
	case len(s.From) == 1 && s.From[0].Value == j.With.Value:
		at, cause, fix = j.With, "expressions name the sides, so they need different names", "add a stream that has only from: "+j.With.Value+", and join with that"
	case len(s.Key) > 0:
		at, cause, fix = s.Key[0].Name, "a join is keyed by on", "remove key"
	case op == TableJoin && len(limits) > 0:
		at, cause, fix = limits[0], j.With.Value+" is a table, which has no time and keeps its rows until they are deleted", "remove "+limits[0].Value
	case op != TableJoin && len(limits) == 0:
		at, cause = j.At, "a join must say how long events wait for a partner"
		fix = "add between: [0s, 15m] or asof: true in it, or ttl: 24h beside it; or give " + j.With.Value + " a table key"
	case len(limits) > 1:
		at, cause, fix = limits[1], "a join takes one of between, asof and ttl", "remove one"
	case s.TTL.At.IsSet() && (j.KeepsLeft() || j.KeepsRight()):
		at, cause, fix = j.KindText, "an outer join must know when no partner can come any more, and a ttl does not tell", "give between in place of ttl"
	case op != IntervalJoin && j.KeepsRight():
		at, cause, fix = j.KindText, "this join makes one row for each event of from, so it is inner or left", "write kind: left, or kind: inner"
	default:
		return true
	}
	p.mistakes.Add(at.Mistake(cause, fix))
	return false
}
