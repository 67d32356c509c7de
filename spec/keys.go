package spec

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

// These tables hold the keys that shape the generated code. Package config has those that are read at run time.

var jobRules = []rule[Job]{
	{"job", "NAME", func(p *parser, j *Job, e entry) { j.Name = p.jobName(e) }},
	{"sources", "{NAME: {type: ...}}", (*parser).sources},
	{"streams", "", (*parser).streams},
	{"sinks", "{NAME: {from: ...}}", (*parser).sinks},
}

var sourceRules = []rule[Source]{
	{"type", "the Go struct of its records", func(p *parser, s *Source, e entry) { s.Type = p.word(e, "a Go type") }},
	{"format", "", func(p *parser, s *Source, e entry) {
		s.Format = p.choice(e, "json", "csv", "avro", "protobuf", "debezium")
	}},
	{"time", "", func(p *parser, s *Source, e entry) { s.Time = p.expression(e) }},
	{"table", "", func(p *parser, s *Source, e entry) { s.Table = p.fieldNames(e) }},
	{"was", "", func(p *parser, s *Source, e entry) { s.Was = p.past(e) }},
}

var streamRules = []rule[Stream]{
	{"from", "a source or stream", func(p *parser, s *Stream, e entry) { s.From = p.inputs(e) }},
	{"where", "", func(p *parser, s *Stream, e entry) { s.Where = p.expression(e) }},
	{"key", "", func(p *parser, s *Stream, e entry) { s.Key = p.keyParts(e) }},
	{"window", "", func(p *parser, s *Stream, e entry) { s.Window = p.window(e) }},
	{"top", "", func(p *parser, s *Stream, e entry) { s.Top = p.top(e) }},
	{"dedup", "", func(p *parser, s *Stream, e entry) { s.Dedup = p.flag(e) }},
	{"join", "", func(p *parser, s *Stream, e entry) { s.Join = p.join(e) }},
	{"lookup", "", func(p *parser, s *Stream, e entry) { s.Lookup = p.lookup(e) }},
	{"process", "", func(p *parser, s *Stream, e entry) { s.Process = p.expression(e) }},
	{"order", "", func(p *parser, s *Stream, e entry) { s.Order = p.choice(e, "time", "arrival") }},
	{"ttl", "", func(p *parser, s *Stream, e entry) { s.TTL = p.ttl(e) }},
	{"flatten", "", func(p *parser, s *Stream, e entry) { s.Flatten = p.expression(e) }},
	{"type", "", func(p *parser, s *Stream, e entry) { s.Type = p.word(e, "a Go type") }},
	{"select", "", func(p *parser, s *Stream, e entry) { s.Select = p.bindings(e) }},
	{"having", "", func(p *parser, s *Stream, e entry) { s.Having = p.expression(e) }},
	{"was", "", func(p *parser, s *Stream, e entry) { s.Was = p.past(e) }},
}

var sinkRules = []rule[Sink]{
	{"from", "a source or stream", func(p *parser, s *Sink, e entry) { s.From = p.word(e, "one source or stream") }},
	{"key", "", func(p *parser, s *Sink, e entry) { s.Key = p.fieldNames(e) }},
	{"format", "", func(p *parser, s *Sink, e entry) { s.Format = p.choice(e, "json", "csv", "avro", "protobuf") }},
	{"was", "", func(p *parser, s *Sink, e entry) { s.Was = p.past(e) }},
}

var noSettings = &config.Key{}

func (p *parser) sources(j *Job, all entry) {
	for _, e := range p.named(all, false) {
		s := &Source{Name: e.key}
		g := readStep(p, e, s, sourceRules, config.SourceKeys)
		s.Connector, s.Broken = g.connector, !p.checkTime(s, g) || g.broken
		p.checkChangeFeed(s, g)
		if s.IsProctime() || len(s.Table) > 0 { // nothing is out of order, so it needs no bound
			bound := config.Join(e.path, "watermark.bound")
			j.Settings = append(slices.DeleteFunc(j.Settings, func(s Setting) bool { return s.Path == bound }), Setting{bound, "0s"})
			p.needs = slices.DeleteFunc(p.needs, func(n need) bool { return n.path == bound })
		}
		if p.claim(s.Name) {
			j.Sources = append(j.Sources, s)
		}
	}
}

// checkTime reports whether the source has a time if and only if it needs one.
func (p *parser) checkTime(s *Source, g group) bool {
	settlesTime := func(key string) bool { return key == "time" || key == "table" || key == "go" }
	switch {
	case len(s.Table) > 0 && s.Time.IsSet():
		p.mistakes.Add(s.Time.Mistake("a table has no time", "remove time; or, to join with the row that was current at each event's time, remove table and join with asof: true"))
	case g.given != nil && !slices.ContainsFunc(g.given, settlesTime): // one that is there but wrong has been reported
		p.mistakes.Add(s.Name.Mistake("time is required", "add time: the field that holds the event time"))
	default:
		return true
	}
	return false
}

func (p *parser) streams(j *Job, all entry) {
	for _, e := range p.named(all, true) {
		s := &Stream{Name: e.key}
		s.Broken = readStep(p, e, s, streamRules, noSettings).broken || !p.checkOperation(s)
		if p.claim(s.Name) {
			j.Streams = append(j.Streams, s)
		}
	}
}

func (p *parser) sinks(j *Job, all entry) {
	for _, e := range p.named(all, false) {
		s := &Sink{Name: e.key}
		g := readStep(p, e, s, sinkRules, config.SinkKeys)
		s.Connector, s.Broken = g.connector, g.broken
		p.inferCSV(j, s, e)
		s.Path = p.texts[config.Join(e.path, "file.path")]
		j.Sinks = append(j.Sinks, s)
	}
}

func (p *parser) choice(e entry, choices ...string) Text {
	if p.asked != nil {
		p.asked.choose(choices)
	}
	t := p.word(e, "a word such as "+choices[0])
	if t.IsSet() && !slices.Contains(choices, t.Value) {
		p.mistakes.Add(t.Mistake(fmt.Sprintf("%q is not a known value", t.Value), diag.Suggest(t.Value, choices)))
		return Text{}
	}
	return t
}

// flag returns the entry's key if its value is true.
func (p *parser) flag(e entry) Text {
	if p.choice(e, "true", "false").Value == "true" {
		return e.key
	}
	return Text{}
}

// count reads a whole number within limits.
func (p *parser) count(e entry, least, most int) int {
	t := p.word(e, "a number")
	n, err := strconv.Atoi(t.Value)
	if t.IsSet() && (err != nil || n < least || n > most) {
		p.mistakes.Add(t.Mistake(fmt.Sprintf("%s must be a whole number from %d to %d", e.key.Value, least, most), "write "+e.key.Value+": 3"))
	}
	return n
}

// duration reads a duration of any sign.
func (p *parser) duration(t Text) time.Duration {
	if !t.IsSet() {
		return 0
	}
	d, err := config.ParseDuration(t.Value)
	if err != nil {
		p.mistakes.Add(t.Mistake(err.Error(), "write "+config.DurationExample))
		return 1
	}
	return d
}

// length reads a duration that is more than zero.
func (p *parser) length(t Text) time.Duration {
	d := p.duration(t)
	if t.IsSet() && d <= 0 {
		p.mistakes.Add(t.Mistake("the length must be more than zero", "write "+config.DurationExample))
	}
	return max(d, 0)
}

func (p *parser) inputs(e entry) []Text {
	var names []Text
	for _, item := range p.items(e) {
		name := p.word(item, "a source or stream")
		switch {
		case !name.IsSet():
		case slices.ContainsFunc(names, func(earlier Text) bool { return earlier.Value == name.Value }):
			p.mistakes.Add(name.Mistake(name.Value+" is listed twice, so its events would count twice", "remove one"))
		default:
			names = append(names, name)
		}
	}
	return names
}

func (p *parser) fieldNames(e entry) (names []Text) {
	for _, item := range p.items(e) {
		if name := p.word(item, "an output field"); name.IsSet() {
			names = append(names, name)
		}
	}
	return names
}

// bindings reads Go names with their expressions. One whose expression has a mistake keeps its name.
func (p *parser) bindings(e entry) []Binding {
	entries, _ := p.entries(e, "{Field: expression}")
	var bindings []Binding
	for _, member := range entries {
		if !token.IsIdentifier(member.key.Value) {
			p.blameKey(member, fmt.Sprintf("%q is not a Go name", member.key.Value), "write Field: expression, with a space after the colon")
			continue
		}
		b := Binding{Name: member.key}
		if member.value != nil {
			b.Expr = p.expression(member)
		}
		bindings = append(bindings, b)
	}
	return bindings
}

func (p *parser) keyParts(e entry) []Binding {
	var parts []Binding
	for _, item := range p.items(e) {
		for _, part := range p.keyItem(item) {
			if slices.ContainsFunc(parts, func(earlier Binding) bool { return earlier.Name.Value == part.Name.Value }) {
				p.mistakes.Add(part.Name.Mistake("the key already has a part named "+part.Name.Value, "remove or rename one"))
				continue
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// keyItem reads a field's name, or computed parts such as {Host: hostOf(URL)}.
func (p *parser) keyItem(e entry) []Binding {
	if e.value.Kind == yaml.MappingNode {
		if len(e.value.Content) == 0 {
			p.blameKey(e, "a part of the key is empty", "write {Name: expression}")
		}
		return p.bindings(e)
	}
	field := p.expression(e)
	if !field.IsSet() {
		return nil
	}
	if slices.ContainsFunc(strings.Split(field.Value, "."), func(name string) bool { return !token.IsIdentifier(name) }) {
		p.mistakes.Add(field.Mistake("a part of the key that is not a plain field needs a name",
			`list fields and named expressions: [Category, {Host: "hostOf(URL)"}]`))
		return nil
	}
	return []Binding{{field, field}}
}
