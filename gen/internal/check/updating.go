package check

import (
	"slices"

	"github.com/streamgen/streamgen/spec"
)

// updater returns the step whose rows replace earlier ones and reach the feed, or nil.
func (f *Feed) updater() *Stream {
	s := f.Stream
	switch {
	case s == nil || f != s.Out:
		return nil
	case s.Spec.Operation() == spec.Running || s.Spec.Window != nil && (s.Spec.Window.Lateness > 0 || s.Spec.Window.Early > 0):
		return s
	case s.IsStep() || len(s.From) != 1:
		return nil
	}
	return s.From[0].updater()
}

// IsUpdating reports whether a row of the feed may replace an earlier one.
func (f *Feed) IsUpdating() bool { return f.updater() != nil }

// Deletes reports whether a row of the feed may stop existing.
func (f *Feed) Deletes() bool {
	s := f.Stream
	switch {
	case !f.IsUpdating():
		return false
	case s.IsStep():
		return s.Having != nil || s.Top != nil || s.Spec.Operation() == spec.Sessions
	}
	return s.Where != nil || s.Having != nil || s.From[0].Deletes()
}

// DeletesDownstream reports whether some sink's row that comes from the feed may stop existing, or move to another key.
func (f *Feed) DeletesDownstream() bool {
	return f.IsUpdating() && (slices.ContainsFunc(f.Sinks, (*Sink).Deletes) ||
		slices.ContainsFunc(f.Streams, func(s *Stream) bool { return s.Out.DeletesDownstream() }))
}

// Deletes reports whether the sink may have to delete a row. A key of its own may change from one version of a row to the next.
func (s *Sink) Deletes() bool { return s.From.Deletes() || s.From.IsUpdating() && len(s.Spec.Key) > 0 }

// checkUpdates refuses a stream that would take each version of an updating row for another row.
func (c *checker) checkUpdates(s *Stream) {
	names := s.Spec.From
	if s.Join != nil {
		names = append(slices.Clone(names), s.Spec.Join.With)
	}
	for i, f := range s.Inputs() {
		updater := f.updater()
		if updater == nil {
			continue
		}
		why := "has lateness or early"
		if updater.Spec.Window == nil {
			why = "is a running aggregate"
		}
		cause := updater.Out.Name
		if updater.Out == f {
			cause = "it"
		}
		why = f.Name + " is updating, because " + cause + " " + why + ": a row replaces the earlier one of its key"
		switch at := names[i]; {
		case s.Spec.Operation() != spec.None:
			c.report(at, why+", and this stream would count every version", "read the input of "+updater.Out.Name+" instead, or a stream whose rows are final")
		case len(s.From) > 1:
			c.report(at, why+", and in a union keys would clash", "give each of the streams a sink of its own")
		case c.isSound(s.Out) && rowKeyOf(f, true).lacks == "" && rowKeyOf(s.Out, true).lacks != "":
			c.report(at, why+", but "+rowKeyOf(s.Out, true).lacks, "keep the key's fields, and the window's end, as they are")
		}
	}
}
