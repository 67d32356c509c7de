package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// A storedName is what a step or sink is called in the keys of a checkpoint. It outlasts renames, so they move nothing.
type storedName string

// A lineage is what lets the next version of a job recognize this one's parts. Format 1 has none.
type lineage struct {
	Sources, Steps, Sinks map[string]identity
}

type identity struct {
	Stored storedName
	Was    []string `json:",omitempty"` // the renames that have been carried out
	Place  string   `json:",omitempty"`

	// Of a source: its rank in stamps, now and in those that earlier runs have stored.
	Rank   int   `json:",omitempty"`
	Former []int `json:",omitempty"`

	// As in Step.
	Kind, Basis, Events string `json:",omitempty"`

	// Of a sink: the form of the deletes whose tag names no form.
	Deletes string `json:",omitempty"`
}

// identities has an entry for each saved part, even if the manifest has no lineage.
func identities[T any](saved map[string]T, known map[string]identity) map[string]identity {
	all := map[string]identity{}
	for name := range saved {
		id := known[name]
		id.Stored = cmp.Or(id.Stored, storedName(name))
		all[name] = id
	}
	return all
}

// A part is a source, step or sink of the job as it is now.
type part struct {
	name string
	was  []string
}

// A succession says which of a checkpoint's parts of one kind each of the job's continues.
type succession struct {
	before map[string]identity
	from   map[string]string // by present name
}

func succeed[T any](before map[string]identity, defs []T, as func(T) part) succession {
	s := succession{before, map[string]string{}}
	for _, rule := range []func(part) []string{s.renamed, func(p part) []string { return []string{p.name} }, s.renamedBack} {
		for _, def := range defs {
			p, free := as(def), s.gone()
			for _, old := range rule(p) {
				if s.from[p.name] == "" && slices.Contains(free, old) {
					s.from[p.name] = old
				}
			}
		}
	}
	return s
}

// renamed leaves out the renames that have been carried out, so that a swap happens only once.
func (s succession) renamed(p part) []string {
	return slices.DeleteFunc(slices.Clone(p.was), func(old string) bool { return slices.Contains(s.before[p.name].Was, old) })
}

// renamedBack lets the version from before a rename be deployed again.
func (s succession) renamedBack(p part) []string {
	return slices.DeleteFunc(s.gone(), func(old string) bool { return !slices.Contains(s.before[old].Was, p.name) })
}

// gone lists the parts that nothing continues.
func (s succession) gone() []string {
	continued := slices.Collect(maps.Values(s.from))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.before)), func(old string) bool { return slices.Contains(continued, old) })
}

// identify returns the identity that a part inherits, or a new one.
func (s succession) identify(p part) identity {
	id, inherited := s.before[s.from[p.name]]
	if id.Was = p.was; inherited {
		return id
	}
	isTaken := func(old identity) bool { return old.Stored == id.Stored }
	id.Stored = storedName(p.name)
	for n := 2; slices.ContainsFunc(slices.Collect(maps.Values(s.before)), isTaken); n++ {
		id.Stored = storedName(fmt.Sprint(p.name, "~", n))
	}
	return id
}

// rankSources gives the sources ranks that rise in the order of the graph. A source that has to move takes a rank
// that none has had, so its stored events stay ahead of those that it reads next, and are not taken for another's.
func (l *lineage) rankSources(sources []Source, s succession, recorded bool) {
	unused, last, place := len(s.before), -1, 0
	for _, id := range s.before {
		unused = max(unused, id.Rank+1)
	}
	afresh := unused+len(sources) > eventtime.MaxSources
	for i, def := range sources {
		id := l.Sources[def.Name]
		_, inherited := s.from[def.Name]
		if inherited && !recorded { // the order was probably the present one
			id.Rank, place = place, place+1
		}
		switch {
		case afresh:
			id.Rank, id.Former = i, nil
		case !inherited:
			id.Rank, unused = unused, unused+1
		case id.Rank <= last || !recorded && len(s.before) > 1:
			id.Former, id.Rank, unused = append(id.Former, id.Rank), unused, unused+1
		}
		l.Sources[def.Name], last = id, id.Rank
	}
}

// presentOrigin translates the origin of a stamp that an earlier run has stored.
func (l *lineage) presentOrigin(origin uint32) uint32 {
	for _, id := range l.Sources {
		for _, rank := range id.Former {
			if first := eventtime.PartitionOrigin(rank, 0); origin >= first && origin < eventtime.PartitionOrigin(rank+1, 0) {
				return eventtime.PartitionOrigin(id.Rank, int(origin-first))
			}
		}
	}
	return origin
}

func (r *Run) storedStep(name string) storedName { return r.lineage.Steps[name].Stored }

// storedSink also takes the name of a place where records are kept aside.
func (r *Run) storedSink(name string) storedName {
	return cmp.Or(r.lineage.Sinks[name].Stored, storedName(name))
}
