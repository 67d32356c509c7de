// Package plan works out what the engine must know about a checked job: where its rows meet,
// which fields to watch, and which strings must outlive their batch.
package plan

import (
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/runtime/engine"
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
	Basis  string             // what its stored state depends on
	Layout string             // the fingerprint of that
	// Cascaded is set if there is a window upstream. Previews stop before such a step.
	Cascaded bool

	// For a step whose events go to the owner of their key.
	Travel
	Unordered   bool   // it is an inner interval join, and the order of its rows is seen by no step and no keyed sink
	Right       Travel // of a join's with
	KeepsEvents bool   // their strings reach code that may keep them
}

// maxWatched is the number of bits in which a decoder reports the fields that it saw.
const maxWatched = 64

// New plans a job that has no mistakes.
func New(job *check.Job) *Plan {
	// Tables rank first, so that their rows come before every event in the reading order.
	slices.SortStableFunc(job.Sources, func(a, b *check.Source) int { return min(len(b.Table), 1) - min(len(a.Table), 1) })
	p := &Plan{Job: job, Watched: map[*check.Source][]check.Path{}, Kept: map[*check.Feed]bool{}}
	for _, s := range job.Sources {
		p.Kept[s.Out] = s.Time != nil && s.Time.Leaks
	}
	for _, s := range job.Streams {
		p.keep(s)
		if !s.IsStep() {
			continue
		}
		step := Step{Stream: s, Stored: stored(s), Cascaded: followsWindow(s.Inputs())}
		for _, origin := range origins(s.Inputs()) {
			step.Inputs = append(step.Inputs, origin.Name)
		}
		step.planTravel()
		step.Unordered = s.Join != nil && s.Spec.Join.Between.IsSet() && !s.Spec.Join.KeepsLeft() && !s.Spec.Join.KeepsRight() && !seesOrder(s.Out)
		step.Basis = basis(step)
		step.Layout = engine.Fingerprint(step.Basis)
		p.Steps = append(p.Steps, step)
		for _, key := range s.Key {
			p.watchReads(s.From, key.Expr, false)
		}
		for i := 0; s.Join != nil && i < len(s.Join.Left.Key); i++ {
			p.watchReads(s.From, s.Join.Left.Key[i].Expr, false)
			p.watchReads([]*check.Feed{s.Join.With}, s.Join.Right.Key[i].Expr, false)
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

// origins returns the outputs of the sources and steps whose rows reach the feeds with no step in between.
func origins(feeds []*check.Feed) (found []*check.Feed) {
	for _, f := range feeds {
		next := []*check.Feed{f}
		if f.Source != nil {
			next[0] = f.Source.Out
		} else if s := f.Stream; !s.IsStep() || f == s.Late && s.Spec.Operation() != spec.Sessions {
			next = origins(s.Inputs())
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

// seesOrder reports whether the order of the feed's rows matters to anything that they reach.
func seesOrder(f *check.Feed) bool {
	return len(f.Joins) > 0 || slices.ContainsFunc(f.Sinks, func(s *check.Sink) bool { return len(s.Key) > 0 }) ||
		slices.ContainsFunc(f.Streams, func(s *check.Stream) bool { return s.IsStep() || seesOrder(s.Out) })
}

func followsWindow(feeds []*check.Feed) bool {
	return slices.ContainsFunc(origins(feeds), func(f *check.Feed) bool {
		return f.Stream != nil && (f.Stream.Spec.Window != nil || followsWindow(f.Stream.Inputs()))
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
	if mark(s.From, s.InputExprs()); s.Join != nil {
		mark([]*check.Feed{s.Join.With}, check.KeyExprs(s.Join.Right.Key))
	}
	mark([]*check.Feed{s.Out}, s.OutputExprs())
}

func (p *Plan) watchReads(feeds []*check.Feed, e *check.Expr, numbers bool) {
	for _, path := range e.Reads {
		if !numbers || check.Is(path.Last().Type(), check.IsNumber) {
			p.watch(feeds, path, numbers)
		}
	}
}

func (p *Plan) watchSides(s *check.Stream, e *check.Expr, numbers bool) {
	for _, read := range e.SideReads {
		if s.Join == nil || len(read.Path) == 0 || numbers && !check.Is(read.Path.Last().Type(), check.IsNumber) {
			continue
		}
		if read.Side == s.Join.Left {
			p.watch(s.From, read.Path, numbers)
		} else {
			p.watch([]*check.Feed{s.Join.With}, read.Path, numbers)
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
		case f != s.Out || !s.Spec.Type.IsSet():
			p.watch(s.From, path, numbers)
		case !s.IsAggregated():
			for _, a := range s.Select {
				if path.HasPrefix(a.Field) && a.Value.Bare != nil {
					p.watch(s.From, slices.Concat(a.Value.Bare, path[len(a.Field):]), numbers)
				} else if path.HasPrefix(a.Field) {
					p.watchReads(s.From, a.Value, numbers)
					p.watchSides(s, a.Value, numbers)
				}
			}
		}
	}
}

func (p *Plan) isExpected(path check.Path) bool {
	return p.IsDecoded(path) && !p.IsOptional(path) &&
		!slices.ContainsFunc(path, func(field *types.Var) bool { return p.Shapes.TagOf(field).Meta != "" })
}
