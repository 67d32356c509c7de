package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// A Change says what becomes of the stored state of one source, stream or sink.
type Change struct {
	Kind, Name string
	Fate       Fate
	Detail     string
}

// A Fate is what happens to state.
type Fate string

// The fates.
const (
	Kept    Fate = "kept"
	Renamed Fate = "renamed"
	Empty   Fate = "starts empty"
	Dropped Fate = "dropped"
	Refused Fate = "refused"
)

// A takeover works out what this version of a job makes of the checkpoint of another.
type takeover struct {
	*Run
	old, next *manifest
	former    map[string]string // the names that sources and steps had
	changes   []Change
	refusals  []error
}

// takeOver returns the manifest as this version of the job would have written it, and drops what has no place in that.
func (r *Run) takeOver(old *manifest) (*manifest, error) {
	next := *old
	next.Sources, next.Steps, next.Sinks = map[string]savedSource{}, map[string]savedStep{}, map[string]savedSink{}
	next.surelyFits = map[string]bool{}
	r.lineage = lineage{map[string]identity{}, map[string]identity{}, map[string]identity{}}
	t := &takeover{Run: r, old: old, next: &next, former: map[string]string{}}
	t.takeSources()
	t.takeSteps()
	if err := t.takeSinks(); err != nil {
		return nil, err
	}
	if old.Job != "" {
		t.tell()
	}
	return &next, errors.Join(t.refusals...)
}

func (t *takeover) tell() {
	if t.Explain != nil {
		t.Explain(t.changes)
		return
	}
	for _, c := range t.changes {
		switch {
		case len(t.refusals) > 0 || c.Fate == Kept && c.Detail == "":
		case c.Fate == Dropped:
			t.Log.Warn("dropping the state of a "+c.Kind, c.Kind, c.Name, "cause", c.Detail)
		default:
			t.Log.Info("the job has changed", c.Kind, c.Name, "state", c.Fate, "detail", c.Detail)
		}
	}
}

func (t *takeover) refuse(c *Change, cause, wayOut string) {
	c.Fate, c.Detail = Refused, cause
	t.refusals = append(t.refusals, fmt.Errorf("%s %s %s.\n%s", c.Kind, c.Name, cause, wayOut))
}

// trace finds a part's fate as far as names decide it. A new part that resembles one that is gone has probably been renamed.
func (t *takeover) trace(kind string, s succession, name string, resembles func(old string) bool) Change {
	c, gone := Change{Kind: kind, Name: name, Fate: Kept}, s.gone()
	switch from := s.from[name]; {
	case from == "":
		c.Fate, c.Detail = Empty, "it is new"
		if i := slices.IndexFunc(gone, resembles); i >= 0 && !t.isReset(name) {
			s.from[name] = gone[i] // so that only the cause is refused, and not all that is downstream
			t.refuse(&c, "is new, and looks like "+gone[i]+", whose state would be lost",
				fmt.Sprintf("If it was renamed, give it was: %s in job.yaml. If it should start empty, run with --reset %s", gone[i], name))
		}
	case from == name:
	case slices.Contains(gone, name) && !t.isReset(name):
		t.refuse(&c, "has state of its own, which that of "+from+" would replace",
			fmt.Sprintf("Remove was: %s to keep its own, or drop that with --reset %s", from, name))
	default:
		c.Fate, c.Detail = Renamed, "it was "+from
	}
	return c
}

func (t *takeover) takeSources() {
	s := succeed(identities(t.old.Sources, t.old.Lineage.Sources), t.graph.Sources, func(def Source) part { return part{def.Name, def.Was} })
	for _, def := range t.graph.Sources {
		c := t.trace("source", s, def.Name, func(old string) bool { return def.Place != "" && t.mayBeAt(s.before[old], def.Place) })
		id := s.identify(part{def.Name, def.Was})
		if from, ok := s.from[def.Name]; ok {
			t.next.Sources[def.Name], t.former[def.Name] = t.old.Sources[from], from
		}
		id.Place = def.Place
		t.lineage.Sources[def.Name], t.changes = id, append(t.changes, c)
	}
	t.lineage.rankSources(t.graph.Sources, s, t.old.Lineage.Sources != nil)
	for _, old := range s.gone() {
		t.changes = append(t.changes, Change{"source", old, Dropped, "it was removed, and its positions are forgotten"})
	}
}

func (t *takeover) mayBeAt(old identity, place string) bool {
	return old.Place == place || t.old.Lineage.Sources == nil
}

// formerName gives a new input a name that no old one can have had.
func (t *takeover) formerName(input string) string {
	_, wasSource := t.old.Sources[input]
	if _, wasStep := t.old.Steps[input]; wasSource || wasStep {
		return cmp.Or(t.former[input], input+"(new)")
	}
	return cmp.Or(t.former[input], input)
}

func (t *takeover) takeSteps() {
	s := succeed(identities(t.old.Steps, t.old.Lineage.Steps), t.graph.Steps, func(def Step) part { return part{def.Name, def.Was} })
	for _, def := range t.graph.Steps {
		formerly := def.formerly(t.formerName)
		fits := func(old string) bool { return t.old.Steps[old].Layout == formerly.Layout }
		c := t.trace("stream", s, def.Name, fits)
		id, from := s.identify(part{def.Name, def.Was}), s.from[def.Name]
		switch t.former[def.Name] = from; {
		case from == "" || c.Fate == Refused:
		case fits(from):
			saved := t.old.Steps[from]
			if saved.Layout != def.Layout && saved.Marks != nil {
				saved.Formerly = append(saved.Formerly, saved.Layout)
			}
			saved.Layout = def.Layout
			t.next.Steps[def.Name], t.next.surelyFits[def.Name] = saved, def.Basis != "" && id.Events == def.Events
			if id.Events != "" && id.Events != def.Events {
				c.add("its input struct has changed, so a run refuses or, with --reset, drops any whole events that wait in it")
			}
		case t.isReset(def.Name):
			c.Fate, c.Detail = Dropped, "it is reset, and starts empty, having changed "+difference(id, formerly)
			t.delta.Add(checkpoint.DeletePrefix, []byte(statePrefix(id.Stored)), nil)
		default:
			t.refuse(&c, "has changed "+difference(id, formerly)+", so its stored state no longer fits", "Undo the change, or drop that state with --reset "+def.Name)
		}
		id.Kind, id.Basis, id.Events = def.Kind, def.Basis, def.Events
		t.lineage.Steps[def.Name], t.changes = id, append(t.changes, c)
	}
	for _, old := range s.gone() {
		t.changes = append(t.changes, Change{"stream", old, Dropped, "it was removed, or no longer holds state"})
		t.delta.Add(checkpoint.DeletePrefix, []byte(statePrefix(s.before[old].Stored)), nil)
	}
}

func (c *Change) add(detail string) {
	if c.Detail != "" {
		c.Detail += "; "
	}
	c.Detail += detail
}

func (t *takeover) takeSinks() error {
	s := succeed(identities(t.old.Sinks, t.old.Lineage.Sinks), t.graph.Sinks, func(def Sink) part { return part{def.Name, def.Was} })
	for _, def := range t.graph.Sinks {
		c, err := t.takeSink(s, def)
		if err != nil {
			return err
		}
		t.changes = append(t.changes, c)
	}
	for _, old := range s.gone() {
		c := Change{"sink", old, Dropped, "it was removed"}
		waiting, err := countRows(t.Store, s.before[old].Stored)
		if err != nil {
			return err
		}
		if waiting.Entries > 0 {
			c.add(fmt.Sprintf("%d rows that it has yet to get are lost", waiting.Entries))
			t.delta.Add(checkpoint.DeletePrefix, []byte(rowsPrefix(s.before[old].Stored)), nil)
		}
		t.changes = append(t.changes, c)
	}
	return nil
}

func (t *takeover) takeSink(s succession, def Sink) (Change, error) {
	takesRowsOf := func(old string) bool { return def.mayTake(t.old.Sinks[old].Form, t.Settings.Sinks[def.Name]) }
	c := t.trace("sink", s, def.Name, func(old string) bool {
		saved := t.old.Sinks[old]
		return def.Place != "" && (s.before[old].Place == def.Place ||
			t.mayBeAt(s.before[old], def.Place) && takesRowsOf(old) && (saved.Form != linesForm || len(saved.Resume) > 0))
	})
	id, from := s.identify(part{def.Name, def.Was}), s.from[def.Name]
	if id.Place = def.Place; from == "" && t.old.Job != "" {
		id.Deletes = "none" // streams may still hold those of a sink that once had its name
	}
	t.lineage.Sinks[def.Name] = id
	if from == "" || c.Fate == Refused {
		return c, nil
	}
	t.next.Sinks[def.Name] = t.old.Sinks[from]
	if t.old.Sinks[from].Form == linesForm || takesRowsOf(from) {
		return c, nil
	}
	waiting, err := countRows(t.Store, id.Stored)
	switch {
	case t.Store == nil:
		c.add("its connector or columns have changed, so the running job must have written all its rows when it stops")
	case waiting.Entries == 0:
	case t.isReset(def.Name):
		c.Fate, c.Detail = Dropped, fmt.Sprintf("it is reset, and %d rows that it has yet to get are lost", waiting.Entries)
	default:
		t.refuse(&c, fmt.Sprintf("has changed its connector or columns, but the state holds %d rows that it has yet to get", waiting.Entries),
			"Run the job as it was until they are written, or drop them with --reset "+def.Name)
	}
	return c, err
}
