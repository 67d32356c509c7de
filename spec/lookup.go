package spec

import (
	"fmt"
	"go/token"
	"time"
)

// A Lookup calls a function of the user's for each event.
type Lookup struct {
	At, Func, As         Text
	Concurrency, Retries int
	Timeout, Cache       time.Duration
	Skips                bool // on_error is skip
}

var lookupRules = []rule[Lookup]{
	{"func", "the name of a func(context.Context, *In) (T, error)", func(p *parser, l *Lookup, e entry) { l.Func = p.expression(e) }},
	{"as", "the name that select uses for its result", func(p *parser, l *Lookup, e entry) {
		if l.As = p.word(e, "a name"); l.As.IsSet() && !token.IsIdentifier(l.As.Value) {
			p.mistakes.Add(l.As.Mistake(fmt.Sprintf("%q is not a Go name", l.As.Value), "write one word, as in as: user"))
		}
	}},
	{"concurrency", "", func(p *parser, l *Lookup, e entry) { l.Concurrency = p.count(e, 1, 1<<16) }},
	{"timeout", "", func(p *parser, l *Lookup, e entry) { l.Timeout = p.length(p.word(e, "a duration")) }},
	{"retries", "", func(p *parser, l *Lookup, e entry) { l.Retries = p.count(e, 0, 1<<30) }},
	{"cache", "", func(p *parser, l *Lookup, e entry) { l.Cache = p.length(p.word(e, "a duration")) }},
	{"on_error", "", func(p *parser, l *Lookup, e entry) { l.Skips = p.choice(e, "stop", "skip").Value == "skip" }},
}

func (p *parser) lookup(e entry) *Lookup {
	l := &Lookup{At: e.key, Concurrency: 64, Timeout: time.Second, Retries: 3}
	readGroup(p, e, l, lookupRules, noSettings)
	return l
}
