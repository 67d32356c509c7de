package spec

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
)

// An entry is a value of the spec, with the key that it stands under.
type entry struct {
	key    Text // a list's items have the list's key, and the root has none
	path   string
	value  *yaml.Node // never an alias; nil if its mistake has been reported
	inFlow bool       // written inside { } or [ ]
}

func resolve(n *yaml.Node) *yaml.Node {
	for n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return n
}

func isEmpty(n *yaml.Node) bool {
	return isPlain(n) && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Value)
}

// scalar reads a single value, which noun describes.
func (p *parser) scalar(e entry, noun string, isExpression bool) Text {
	if p.refuseTag(e, isExpression) {
		return Text{}
	}
	value := strings.TrimSpace(e.value.Value)
	switch {
	case e.value.Kind != yaml.ScalarNode && isExpression:
		p.wrongKind(e, noun, p.quoteFrom(p.source.start(e.value), e))
	case e.value.Kind != yaml.ScalarNode:
		p.wrongKind(e, noun, "write one value after the key")
	case value == "" || isEmpty(e.value):
		p.blameKey(e, "the value is empty", "write "+noun)
	default:
		return p.source.scalar(e.value, value, e.path)
	}
	return Text{}
}

func (p *parser) word(e entry, noun string) Text { return p.scalar(e, noun, false) }

// items reads a list. A single value is a list of one.
func (p *parser) items(e entry) []entry {
	if e.value.Kind != yaml.SequenceNode {
		return []entry{e}
	}
	if p.refuseTag(e, false) {
		return nil
	}
	if len(e.value.Content) == 0 {
		p.blameKey(e, "the list is empty", "add an item")
	}
	var items []entry
	for _, item := range e.value.Content {
		items = append(items, entry{e.key, e.path, resolve(item), e.value.Style&yaml.FlowStyle != 0})
	}
	return items
}

// entries reads a mapping, with those that it merges in. An empty value is an empty mapping.
// The example shows the user what belongs there.
func (p *parser) entries(e entry, example string) (entries []entry, ok bool) {
	return p.mergedEntries(e, example, map[*yaml.Node]bool{})
}

func (p *parser) mergedEntries(e entry, example string, visited map[*yaml.Node]bool) (entries []entry, ok bool) {
	switch {
	case p.refuseTag(e, false):
		return nil, false
	case isEmpty(e.value) || visited[e.value]:
		return nil, true
	case e.value.Kind != yaml.MappingNode:
		p.wrongKind(e, "keys and values", "write "+example)
		return nil, false
	}
	visited[e.value] = true
	var merged []entry
	for _, own := range p.ownEntries(e) {
		if own.key.Value != "<<" || own.value == nil {
			entries = append(entries, own)
			continue
		}
		own.path = e.path
		for _, base := range p.items(own) {
			inherited, _ := p.mergedEntries(base, "<<: *anchor", visited)
			merged = append(merged, inherited...)
		}
	}
	for _, inherited := range merged {
		if find(entries, inherited.key.Value) < 0 {
			entries = append(entries, inherited)
		}
	}
	return entries, true
}

func (p *parser) ownEntries(mapping entry) []entry {
	var entries []entry
	inFlow := mapping.value.Style&yaml.FlowStyle != 0
	skipTo := 0 // the pieces of a split expression are not keys
	for pair := range slices.Chunk(mapping.value.Content, 2) {
		if p.source.start(pair[0]) < skipTo {
			continue
		}
		key := p.word(entry{mapping.key, mapping.path, resolve(pair[0]), inFlow}, "a key")
		if !key.IsSet() {
			continue
		}
		key.Path = config.Join(mapping.path, key.Value)
		e := entry{key, key.Path, resolve(pair[1]), inFlow}
		if end, isSplit := p.splitByComma(entry{key, key.Path, pair[1], inFlow}); isSplit {
			skipTo, e.value = end, nil
		}
		if i := find(entries, key.Value); i >= 0 {
			p.blameKey(e, fmt.Sprintf("the key is already given on line %d", entries[i].key.Pos.Line), "merge the two, or remove one")
			continue
		}
		entries = append(entries, e)
	}
	return entries
}

func find(entries []entry, key string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.key.Value == key })
}

func (p *parser) wrongKind(e entry, want, fix string) {
	found := map[yaml.Kind]string{
		yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "keys and values",
	}[e.value.Kind]
	at := p.source.start(e.value)
	p.report(span{at, at}, e.path, "expected "+want+", but found "+found, fix)
}

func (p *parser) blameKey(e entry, cause, fix string) {
	if !e.key.IsSet() {
		at := p.source.start(e.value)
		p.report(span{at, at}, e.path, cause, fix)
		return
	}
	p.mistakes.Add(e.key.Mistake(cause, fix))
}

func (p *parser) report(at span, path, cause, fix string) {
	p.mistakes.Add(p.source.mistake(at, path, cause, fix))
}
