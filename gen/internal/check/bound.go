package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
)

// A Bound is a field that tells fixed windows apart by their start or end.
type Bound struct {
	Of    *Stream
	Field Path
	Start bool
	Unit  time.Duration // of a number
}

// WindowBound returns the part of a database's key that says which fixed window a row is of, if it has one.
func (s *Sink) WindowBound() *Bound {
	for _, b := range bounds(s.From) {
		if s.IsDatabase() && slices.ContainsFunc(s.Key, func(f *shape.Field) bool { return slices.Equal(f.Path, b.Field) }) {
			return &b
		}
	}
	return nil
}

// bounds follows a window's bounds through the streams that copy them, and keep each row's time.
func bounds(f *Feed) (found []Bound) {
	s := f.Stream
	if s == nil || f != s.Out {
		return nil
	}
	switch op := s.Spec.Operation(); {
	case op == spec.FixedWindows:
		for _, a := range s.Select {
			if start, unit, ok := s.boundIn(a); ok {
				found = append(found, Bound{s, a.Field, start, unit})
			}
		}
	case len(s.From) != 1 || s.IsStep() && op != spec.AsyncLookup && op != spec.Reorder:
	case !s.Spec.Type.IsSet():
		return bounds(s.From[0])
	default:
		for _, b := range bounds(s.From[0]) {
			for _, a := range s.Select {
				if a.Value.Bare != nil && b.Field.HasPrefix(a.Value.Bare) {
					found = append(found, Bound{b.Of, slices.Concat(a.Field, b.Field[len(a.Value.Bare):]), b.Start, b.Unit})
				}
			}
		}
	}
	return found
}

// boundIn reports whether an output field is a bound that tells one key's windows apart.
func (s *Stream) boundIn(a *Assignment) (start bool, unit time.Duration, ok bool) {
	m := windowBound.FindStringSubmatch(a.Value.Source)
	if m == nil || !a.Value.Uses(Window{}) || unixUnits[m[2]] > s.Spec.Window.Step() {
		return false, 0, false
	}
	start = m[1] == "Start"
	return start, cmp.Or(unixUnits[m[2]], time.Nanosecond), !start || !s.Spec.Window.SharesStarts()
}
