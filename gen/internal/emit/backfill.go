package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/gen/internal/rowgen"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
)

// backfillDef returns the elements of an engine.Step by which a backfill plans.
func (e *emitter) backfillDef(s plan.Step) (def []jen.Code) {
	if s.Spec.Operation() == spec.FixedWindows {
		lateness := jen.Code(jen.Lit(0))
		if s.Spec.Window.Lateness > 0 {
			lateness = e.duration(s.Spec.Window.Lateness)
		}
		def = append(def, keyed("Windows", e.rt("window", "Grid").Call(e.shape(s.Stream), lateness)))
	}
	if s.NeedsHistory() {
		def = append(def, keyed("History", jen.True()))
	}
	return def
}

// windowColumn returns that element of an engine.Sink, if it has one.
func (e *emitter) windowColumn(s *check.Sink) jen.Code {
	b := s.WindowBound()
	if b == nil {
		return jen.Null()
	}
	column := slices.IndexFunc(rowgen.Columns(e.Shapes.Of(s.From.Type)), func(f *shape.Field) bool { return slices.Equal(f.Path, b.Field) })
	elements := []jen.Code{keyed("Step", jen.Lit(b.Of.Out.Name)), keyed("Column", jen.Lit(column)), keyed("Unit", e.names.Qual("time", unitNames[b.Unit]))}
	if b.Start {
		elements = append(elements, keyed("Start", jen.True()))
	}
	return keyed("Window", jen.Op("&").Add(e.rt("connector", "WindowColumn")).Values(elements...))
}
