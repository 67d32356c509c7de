package plan

import (
	"slices"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/spec"
)

// NeedsHistory reports whether a step's rows depend on more than the input of a bounded span of time,
// or on what the live job called late. A backfill cannot make those again.
func (s Step) NeedsHistory() bool {
	switch s.Spec.Operation() {
	case spec.Sessions, spec.Dedup, spec.Running, spec.Process, spec.AsOfJoin:
		return true
	case spec.IntervalJoin:
		if !s.Spec.Join.Between.IsSet() {
			return true
		}
	}
	return readsLate(s.Stream)
}

// readsLate reports whether late events reach a stream with no step in between.
func readsLate(s *check.Stream) bool {
	return slices.ContainsFunc(s.Inputs(), func(f *check.Feed) bool {
		return f.Stream != nil && (f == f.Stream.Late || !f.Stream.IsStep() && readsLate(f.Stream))
	})
}
