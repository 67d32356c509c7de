package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/config/suggest"
)

// A rule reads one key that shapes the generated code into a T.
type rule[T any] struct {
	key      string
	required string // an example of the value, if the key must be there
	read     func(p *parser, into *T, e entry)
}

// A group is what readGroup found in a mapping.
type group struct {
	connector Text
	given     []string // its keys, with what a typo was meant to be; nil if it is no mapping
	broken    bool     // there was a mistake outside the values of run-time settings
}

// readGroup reads a mapping whose keys are those of rules, and those that settings has for run time.
func readGroup[T any](p *parser, e entry, into *T, rules []rule[T], settings *config.Key) group {
	if p.asked != nil {
		*p.asked = *groupShape(rules, settings)
		return group{broken: true}
	}
	var known []string
	for _, r := range rules {
		known = append(known, r.key)
	}
	known = append(known, settings.Names()...)
	example := "{}"
	if len(known) > 0 {
		example = "{" + known[0] + ": ...}"
	}

	before := len(p.mistakes)
	entries, ok := p.entries(e, example)
	if !ok {
		return group{broken: true}
	}
	given := []string{} // with what a typo was meant to be, so that it is not also reported missing
	var runTime []entry
	for _, member := range entries {
		name := member.key.Value
		i := slices.Index(known, name)
		switch {
		case i < 0:
			p.unknownKey(member, known)
			name, _ = suggest.Nearest(name, known)
		case member.value == nil:
		case i < len(rules):
			rules[i].read(p, into, member)
		default:
			runTime = append(runTime, member)
		}
		given = append(given, name)
	}
	for _, r := range rules {
		if r.required != "" && !slices.Contains(given, r.key) {
			p.blameKey(e, r.key+" is required", "add "+r.key+": "+r.required)
		}
	}
	g := group{connector: p.connector(e, runTime, given, settings.Connectors()), given: given}
	g.broken = len(p.mistakes) > before

	for _, member := range runTime {
		p.setting(member, settings.Member(member.key.Value))
	}
	for _, k := range settings.Keys {
		if !slices.Contains(given, k.Name) {
			p.leftOut(e, k, k.Name)
		} else if find(runTime, k.Name) < 0 {
			p.attempted = append(p.attempted, config.Join(e.path, k.Name))
		}
	}
	return g
}

func (p *parser) unknownKey(e entry, known []string) {
	blamed := e.key
	blamed.Path = strings.TrimSuffix(strings.TrimSuffix(e.path, e.key.Value), ".")
	cause, fix := fmt.Sprintf("unknown key %q", e.key.Value), suggest.Hint(e.key.Value, known)
	_, isTypo := suggest.Nearest(e.key.Value, known)
	after := strings.TrimLeft(p.source.restOfLine(e.key.end()), `"' `)
	switch {
	case e.inFlow && !isTypo && !strings.HasPrefix(after, ":"):
		cause = "inside { }, a comma ends a value and a key needs \": \", so YAML reads this as a key with no value"
		fix = "quote a value that has commas, or write it as a list: [a, b]"
	case fix == "":
		fix = "remove it: nothing can be set here"
	}
	p.mistakes.Add(blamed.Mistake(cause, fix))
}

// connector returns the one key among entries that is a connector, if the group takes any.
func (p *parser) connector(e entry, entries []entry, given, connectors []string) Text {
	isConnector := func(name string) bool { return slices.Contains(connectors, name) }
	if len(connectors) > 0 && !slices.ContainsFunc(given, isConnector) {
		p.blameKey(e, "a connector is required", "add one of "+strings.Join(connectors, ", "))
	}
	var first Text
	for _, member := range entries {
		switch {
		case !isConnector(member.key.Value):
		case first.IsSet():
			p.blameKey(member, "there is already a connector, "+first.Value, "keep one, and give the other a name of its own")
		default:
			first = member.key
		}
	}
	return first
}
