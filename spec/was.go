package spec

import (
	"fmt"
	"slices"
)

// A Past is the names that a source, stream or sink has had, newest first.
type Past []Text

// Names returns the names alone.
func (past Past) Names() (names []string) {
	for _, name := range past {
		names = append(names, name.Value)
	}
	return names
}

func (p *parser) past(e entry) (past Past) {
	for _, item := range p.items(e) {
		if name := p.word(item, "its former name"); name.IsSet() && p.checkName(name) {
			past = append(past, name)
		}
	}
	return past
}

type renamed struct {
	name Text
	was  Past
}

func (p *parser) checkRenames() {
	var steps, sinks []renamed
	for _, s := range p.job.Sources {
		steps = append(steps, renamed{s.Name, s.Was})
	}
	for _, s := range p.job.Streams {
		steps = append(steps, renamed{s.Name, s.Was})
	}
	for _, s := range p.job.Sinks {
		sinks = append(sinks, renamed{s.Name, s.Was})
	}
	p.checkClaims(steps)
	p.checkClaims(sinks)
}

// checkClaims sees to it that each former name has one heir. A name may be in use if its holder is renamed too, as in a swap.
func (p *parser) checkClaims(all []renamed) {
	claimed := map[string]Text{}
	for _, r := range all {
		for _, old := range r.was {
			holder := slices.IndexFunc(all, func(o renamed) bool { return o.name.Value == old.Value })
			switch first, taken := claimed[old.Value]; {
			case old.Value == r.name.Value:
				p.mistakes.Add(old.Mistake("that is its present name", "write the name that it had, or remove was"))
			case taken:
				p.mistakes.Add(old.Mistake(fmt.Sprintf("%s on line %d already takes over the state of %s", first.Path, first.Pos.Line, old.Value),
					"state cannot be shared: remove one"))
			case holder >= 0 && len(all[holder].was) == 0:
				p.mistakes.Add(old.Mistake(fmt.Sprintf("%s still exists, on line %d", old.Value, all[holder].name.Pos.Line),
					"to use the name for something new, deploy the rename first, and then remove was"))
			default:
				claimed[old.Value] = old
			}
		}
	}
}
