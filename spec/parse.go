package spec

import (
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

// Parse reads a spec. It returns as much of the job as it could read, with every mistake that it found.
// The job is nil if the file is empty or is not YAML.
// References between steps, types and expressions are left for the generator to check.
func Parse(file string, data []byte) (*Job, diag.List) {
	p := newParser(file, data)
	root := p.document()
	if root == nil {
		return nil, p.mistakes
	}
	p.noteAliases(root)
	readGroup(p, entry{value: root}, p.job, jobRules, jobSettings())
	p.checkNeeds()
	p.checkJoins()
	p.checkRenames()
	return p.job, p.mistakes
}

func newParser(file string, data []byte) *parser {
	return &parser{texts: map[string]Text{}, source: newSource(file, data), job: &Job{}, aliased: map[*yaml.Node]bool{}, steps: map[string]Text{}}
}

type parser struct {
	texts     map[string]Text // of the settings, by path
	source    *source
	job       *Job
	mistakes  diag.List
	aliased   map[*yaml.Node]bool // the nodes that an alias refers to
	steps     map[string]Text     // the names of sources and streams
	attempted []string            // the paths of settings that were written, well or not
	needs     []need
	asked     *shape // set if it only serves Schema
}

// jobSettings are the run-time keys at the top level. Sources and sinks have rules of their own.
func jobSettings() *config.Key {
	keys := slices.DeleteFunc(slices.Clone(config.JobKeys.Keys), (*config.Key).IsNamed)
	return &config.Key{Keys: append(keys, config.SharedKeys)}
}

func (p *parser) noteAliases(n *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		p.aliased[n.Alias] = true
	}
	for _, child := range n.Content {
		p.noteAliases(child)
	}
}

var validName = regexp.MustCompile(`^[\w-]+$`)

func (p *parser) checkName(name Text) bool {
	ok := validName.MatchString(name.Value)
	if !ok {
		p.mistakes.Add(name.Mistake(fmt.Sprintf("%q is not a valid name", name.Value), "use only letters, digits, _ and -"))
	}
	return ok
}

func (p *parser) jobName(e entry) Text {
	name := p.word(e, "the job's name")
	if !name.IsSet() || !p.checkName(name) {
		return Text{}
	}
	// The name begins that of the generated file, which Go would ignore or refuse.
	if first := name.Value[:1]; first == "_" || first == "-" {
		p.mistakes.Add(name.Mistake("a job's name cannot begin with "+first, "begin it with a letter"))
		return Text{}
	}
	return name
}

// claim takes a name for a source or stream, and reports whether it was free.
func (p *parser) claim(name Text) bool {
	if first, taken := p.steps[name.Value]; taken {
		p.mistakes.Add(name.Mistake(fmt.Sprintf("the name is already taken by %s on line %d", first.Path, first.Pos.Line),
			"sources and streams share their names: rename one"))
		return false
	}
	p.steps[name.Value] = name
	return true
}

// named reads the sources, streams or sinks of a job. There must be one unless they are optional.
func (p *parser) named(e entry, optional bool) []entry {
	if p.asked != nil {
		p.asked.Others = new(shape)
		p.asked = p.asked.Others.(*shape)
		return []entry{e}
	}
	entries, ok := p.entries(e, "{NAME: {...}}")
	if ok && len(entries) == 0 && !optional {
		p.blameKey(e, "a job needs at least one", "add one, under a name of your choice")
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.value == nil })
}

// readStep reads one source, stream or sink.
func readStep[T any](p *parser, e entry, into *T, rules []rule[T], settings *config.Key) group {
	wellNamed := p.checkName(e.key)
	g := readGroup(p, e, into, rules, settings)
	g.broken = g.broken || !wellNamed
	return g
}
