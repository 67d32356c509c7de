package spec

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

// A need is a required setting that was left out, which the top level may still supply.
type need struct {
	path    string
	mistake diag.Diagnostic
}

// setting reads a run-time value, or a group of them, as package config describes it.
func (p *parser) setting(e entry, k *config.Key) {
	if short := k.Short(); short != nil && e.value.Kind == yaml.ScalarNode {
		e.path, k = config.Join(e.path, short.Name), short
	}
	if k.IsGroup() && len(k.Keys) == 0 && isPlain(e.value) && e.value.Value == "true" { // as in go: true
		p.job.Settings = append(p.job.Settings, Setting{Path: e.path})
		return
	}
	if k.IsGroup() {
		before := len(p.job.Settings)
		if readGroup[struct{}](p, e, nil, nil, k).broken && len(p.job.Settings) == before {
			p.attempted = append(p.attempted, e.path)
		}
		if k.IsOptional() && len(p.job.Settings) == before {
			p.job.Settings = append(p.job.Settings, Setting{Path: e.path})
		}
		return
	}
	p.attempted = append(p.attempted, e.path)
	items := []entry{e}
	if k.IsList() {
		items = p.items(e)
	}
	var values []string
	for _, item := range items {
		t := p.word(item, "a value")
		if !t.IsSet() {
			continue
		}
		if mistake := k.Check(t.Value); mistake != nil {
			p.mistakes.Add(t.Mistake(mistake.Cause, mistake.Fix))
		} else if k.IsList() {
			values = append(values, t.Value)
		} else {
			p.texts[e.path] = t
			values = append(values, item.value.Value) // with any spaces that were quoted
		}
	}
	if len(values) > 0 {
		p.job.Settings = append(p.job.Settings, Setting{e.path, strings.Join(values, ",")})
	}
}

// leftOut notes what is required of a key that the group e lacks. The key's path within e is name.
func (p *parser) leftOut(e entry, k *config.Key, name string) {
	if k.IsOptional() || k.IsNamed() {
		return
	}
	for _, member := range k.Keys {
		p.leftOut(e, member, config.Join(name, member.Name))
	}
	path := config.Join(e.path, name)
	if !k.Required || strings.HasPrefix(path, config.SharedKeys.Name+".") {
		return
	}
	fix := "add " + strings.ReplaceAll(name, ".", ": {") + ": ..." + strings.Repeat("}", strings.Count(name, "."))
	if config.SharedPath(path) != path {
		fix += " here, or under a top-level " + config.SharedKeys.Name + " for all sources"
	}
	p.needs = append(p.needs, need{path, e.key.Mistake(name+" is required", fix)})
}

// checkNeeds runs last, because the top-level defaults may follow the sources.
func (p *parser) checkNeeds() {
	for _, n := range p.needs {
		shared := config.SharedPath(n.path) + "."
		if !slices.ContainsFunc(p.attempted, func(path string) bool { return strings.HasPrefix(shared, path+".") }) {
			p.mistakes.Add(n.mistake)
		}
	}
}
