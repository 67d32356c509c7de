package plan

import (
	"slices"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// Reads reports whether a field of a feed's rows may matter to a result. In doubt, it does.
func Reads(f *check.Feed, field *shape.Field) bool {
	if len(f.Sinks) > 0 || f.Source != nil && f.Source.Time != nil && reads(f.Source.Time, field) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(f.Streams, f.Joins), func(s *check.Stream) bool {
		exprs := slices.Concat(s.InputExprs(), s.OutputExprs())
		if s.Join != nil {
			exprs = append(exprs, check.KeyExprs(s.Join.Right.Key)...)
		}
		return s.Process != nil || s.Lookup != nil || !s.Spec.Type.IsSet() && Reads(s.Out, field) || s.Late != nil && Reads(s.Late, field) ||
			slices.ContainsFunc(exprs, func(e *check.Expr) bool { return reads(e, field) })
	})
}

func reads(e *check.Expr, field *shape.Field) bool {
	touches := func(path check.Path) bool {
		return path.HasPrefix(field.Path) || check.Path(field.Path).HasPrefix(path)
	}
	return e.Uses(check.Event{}) || slices.ContainsFunc(e.Reads, touches) ||
		slices.ContainsFunc(e.SideReads, func(read check.SideRead) bool { return touches(read.Path) })
}
