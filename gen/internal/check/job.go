// Package check resolves the names, types and expressions of a spec against the user's package.
// Every mistake of the user's is caught here, so what it returns always compiles.
package check

import (
	"go/types"
	"slices"
	"time"

	"github.com/streamgen/streamgen/gen/internal/load"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// A Job is a spec with everything resolved.
type Job struct {
	Spec    *spec.Job
	Package *types.Package
	Shapes  *shape.Set
	Sources []*Source
	Streams []*Stream // upstream first
	Sinks   []*Sink
}

// A Feed is anything that from can name.
type Feed struct {
	Name   string
	Type   types.Type // nil if a mistake hides it
	Mixed  types.Type // a second type of row, as the late events of a join have
	Source *Source    // what it comes from: one of these two
	Stream *Stream

	Streams []*Stream // what reads it
	Joins   []*Stream // as their with
	Sinks   []*Sink
}

// IsRead reports whether any stream or sink reads the feed.
func (f *Feed) IsRead() bool { return len(f.Streams)+len(f.Joins)+len(f.Sinks) > 0 }

// A Source is a checked spec.Source.
type Source struct {
	Spec         *spec.Source
	Out, Invalid *Feed
	Time         *Expr         // nil for proctime
	TimeUnit     time.Duration // if Time is a number
	TimeFields   []Path        // a record that lacks one of these has no time
	Table        []Path        // its key, if it is a table
}

// A Stream is a checked spec.Stream.
type Stream struct {
	Spec       *spec.Stream
	From       []*Feed
	In         types.Type
	Out, Late  *Feed
	Failed     *Feed
	Where      *Expr
	Key        []*KeyPart
	Flatten    *Expr
	Item       types.Type // an element of Flatten
	Aggregates []*Aggregate
	Select     []*Assignment // none if the input passes through
	Having     *Expr
	Top        *Top
	Join       *Join
	Process    *Process
	Lookup     *Lookup
	// Delay is how far the stream's watermark lags that of the sources, because of outer joins upstream.
	Delay time.Duration
}

// IsStep reports whether the stream holds state.
func (s *Stream) IsStep() bool {
	return s.Spec.Operation() != spec.None && s.Spec.Operation() != spec.Flatten
}

// IsAggregated reports whether the stream's rows are made from accumulators.
func (s *Stream) IsAggregated() bool {
	return s.Spec.Window != nil || s.Spec.Operation() == spec.Running
}

// A KeyPart is one named part of a stream's key.
type KeyPart struct {
	Name string
	Expr *Expr
}

// An Assignment gives one output field its value.
type Assignment struct {
	Field Path
	Value *Expr
	// Convert is set when an aggregate's number must become the field's type.
	Convert bool
	// Box is set when the field is a pointer and the value is not. It is nil unless all of Needs saw a value.
	Box   bool
	Needs []*Aggregate
}

type checker struct {
	*load.Package
	job      *Job
	mistakes *diag.List
	feeds    map[string]*Feed
	sound    map[*Stream]bool // it was checked whole, with no mistake
	visiting map[*Stream]bool // true while its inputs are resolved, false afterwards
}

// Check checks as much of the job as it can. The result is complete only if it adds no mistakes.
func Check(s *spec.Job, pkg *load.Package, mistakes *diag.List) *Job {
	c := &checker{
		Package: pkg, mistakes: mistakes, feeds: map[string]*Feed{}, visiting: map[*Stream]bool{}, sound: map[*Stream]bool{},
		job: &Job{Spec: s, Package: pkg.Types, Shapes: shape.NewSet(pkg.Fset, pkg.Types, mistakes)},
	}
	c.graph()
	return c.job
}

func (c *checker) report(at spec.Text, cause, fix string) { c.mistakes.Add(at.Mistake(cause, fix)) }

// InputExprs returns the expressions that are evaluated for a row as it comes in.
func (s *Stream) InputExprs() []*Expr { return append(s.HeadExprs(), s.AggregateExprs()...) }

// HeadExprs returns those of InputExprs that decide where the row goes.
func (s *Stream) HeadExprs() []*Expr {
	exprs := []*Expr{s.Where, s.Flatten}
	keys := s.Key
	if s.Join != nil {
		keys = s.Join.Left.Key
	}
	return append(present(exprs), KeyExprs(keys)...)
}

// KeyExprs returns the expressions of a key.
func KeyExprs(key []*KeyPart) (exprs []*Expr) {
	for _, part := range key {
		exprs = append(exprs, part.Expr)
	}
	return exprs
}

// AggregateExprs returns the rest of InputExprs.
func (s *Stream) AggregateExprs() (exprs []*Expr) {
	for _, a := range s.Aggregates {
		exprs = append(exprs, a.If)
		for _, in := range a.Inputs {
			exprs = append(exprs, in.Expr)
		}
	}
	return present(exprs)
}

// OutputExprs returns the expressions that are evaluated for a row as it is made.
func (s *Stream) OutputExprs() []*Expr {
	exprs := []*Expr{s.Having}
	for _, a := range s.Select {
		exprs = append(exprs, a.Value)
	}
	return present(exprs)
}

func present(exprs []*Expr) []*Expr {
	return slices.DeleteFunc(exprs, func(e *Expr) bool { return e == nil })
}
