// Package plan works out what the engine must know about a checked job: where its rows meet,
// which fields to watch, and which strings must outlive their batch.
package plan

import (
	"go/types"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/spec"
)

// A Plan is a job, ready to be written as code.
type Plan struct {
	*check.Job
	Steps []Step // upstream first
	// Watched lists the fields of each source that the job sums or keys by, and that records should therefore have.
	Watched map[*check.Source][]check.Path
	// Kept holds the feeds of sources and steps whose strings reach code that may keep them.
	Kept map[*check.Feed]bool
}

// A Step is a stream that holds state. The streams between steps are fused into the loop that feeds them.
type Step struct {
	*check.Stream
	Inputs []string           // the sources and steps that feed it
	Stored []*check.Aggregate // in the order in which they are stored
	Layout string
	// Cascaded is set if there is a window upstream. Previews stop before such a step.
	Cascaded bool

	// For a step whose events go to the owner of their key.
	Sent        []check.Path // the fields that are read there
	SendsAll    bool
	KeepsEvents bool // their strings reach code that may keep them
}

// maxWatched is the number of bits in which a decoder reports the fields that it saw.
const maxWatched = 64

// New plans a job that has no mistakes.
func New(job *check.Job) *Plan {
	p := &Plan{Job: job, Watched: map[*check.Source][]check.Path{}, Kept: map[*check.Feed]bool{}}
	for _, s := range job.Sources {
		p.Kept[s.Out] = s.Time != nil && s.Time.Leaks
	}
	for _, s := range job.Streams {
		p.keep(s)
		if !s.IsStep() {
			continue
		}
		step := Step{Stream: s, Stored: stored(s), Cascaded: followsWindow(s.From)}
		for _, origin := range origins(s.From) {
			step.Inputs = append(step.Inputs, origin.Name)
		}
		step.planExchange()
		step.Layout = layout(step)
		p.Steps = append(p.Steps, step)
		for _, key := range s.Key {
			p.watchReads(s.From, key.Expr, false)
		}
		for _, a := range s.Aggregates {
			if a.Func == "sum" {
				p.watchReads(s.From, a.Inputs[0].Expr, true)
			}
		}
	}
	for i, s := range p.Steps {
		p.Steps[i].KeepsEvents = p.Kept[s.Out] || slices.ContainsFunc(s.AggregateExprs(), func(e *check.Expr) bool { return e.Leaks })
	}
	return p
}

// planExchange finds the fields that must travel with an event.
func (s *Step) planExchange() {
	exprs := s.AggregateExprs()
	switch s.Spec.Operation() {
	case spec.FixedWindows:
		return
	case spec.Dedup, spec.Reorder:
		s.SendsAll = true
		return
	}
	for _, e := range exprs {
		s.SendsAll = s.SendsAll || e.Uses(check.Event{})
		for _, path := range e.Reads {
			// A pointer on the way may be nil, so what it leads to travels whole.
			if i := slices.IndexFunc(path, func(v *types.Var) bool { _, is := check.Deref(v.Type()); return is }); i >= 0 {
				path = path[:i+1]
			}
			s.Sent = append(s.Sent, path)
		}
	}
	slices.SortFunc(s.Sent, func(a, b check.Path) int { return strings.Compare(a.String(), b.String()) })
	s.Sent = slices.CompactFunc(s.Sent, slices.Equal)
}

// origins returns the outputs of the sources and steps whose rows reach the feeds with no step in between.
func origins(feeds []*check.Feed) (found []*check.Feed) {
	for _, f := range feeds {
		next := []*check.Feed{f}
		if f.Source != nil {
			next[0] = f.Source.Out
		} else if s := f.Stream; !s.IsStep() || f == s.Late && s.Spec.Operation() == spec.FixedWindows {
			next = origins(s.From)
		} else {
			next[0] = s.Out // only the owner can tell that an event is late for a session
		}
		for _, origin := range next {
			if !slices.Contains(found, origin) {
				found = append(found, origin)
			}
		}
	}
	return found
}

func followsWindow(feeds []*check.Feed) bool {
	return slices.ContainsFunc(origins(feeds), func(f *check.Feed) bool {
		return f.Stream != nil && (f.Stream.Spec.Window != nil || followsWindow(f.Stream.From))
	})
}

func (p *Plan) keep(s *check.Stream) {
	mark := func(feeds []*check.Feed, exprs []*check.Expr) {
		if slices.ContainsFunc(exprs, func(e *check.Expr) bool { return e.Leaks }) {
			for _, origin := range origins(feeds) {
				p.Kept[origin] = true
			}
		}
	}
	mark(s.From, s.InputExprs())
	mark([]*check.Feed{s.Out}, s.OutputExprs())
}

func (p *Plan) watchReads(feeds []*check.Feed, e *check.Expr, numbers bool) {
	for _, path := range e.Reads {
		if !numbers || check.Is(path.Last().Type(), check.IsNumber) {
			p.watch(feeds, path, numbers)
		}
	}
}

// watch follows a field of the feeds back to the sources' fields that it is made from.
func (p *Plan) watch(feeds []*check.Feed, path check.Path, numbers bool) {
	for _, f := range feeds {
		switch s := f.Stream; {
		case s == nil:
			watched := p.Watched[f.Source]
			if f == f.Source.Out && p.isExpected(path) && len(watched) < maxWatched &&
				!slices.ContainsFunc(watched, func(w check.Path) bool { return slices.Equal(w, path) }) {
				p.Watched[f.Source] = append(watched, path)
			}
		case f == s.Late || !s.Spec.Type.IsSet():
			p.watch(s.From, path, numbers)
		case !s.IsAggregated():
			for _, a := range s.Select {
				if path.HasPrefix(a.Field) && a.Value.Bare != nil {
					p.watch(s.From, slices.Concat(a.Value.Bare, path[len(a.Field):]), numbers)
				} else if path.HasPrefix(a.Field) {
					p.watchReads(s.From, a.Value, numbers)
				}
			}
		}
	}
}

func (p *Plan) isExpected(path check.Path) bool {
	return p.IsDecoded(path) && !p.IsOptional(path) &&
		!slices.ContainsFunc(path, func(field *types.Var) bool { return p.Shapes.TagOf(field).Meta != "" })
}
