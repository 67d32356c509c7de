package emit

import (
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// fixedWindows declares the two halves of the stream: adding a row, and making the row of a key and window.
func (e *emitter) fixedWindows(s plan.Step) {
	a := e.aggregation(s)
	operator := e.field(s.Out.Name, jen.Op("*").Add(e.rt("window", "Fixed")).Types(jen.Id(a.typ)))
	body, key := e.head(s, s.InputExprs())
	body = append(body,
		e.local("acc").Op(":=").Add(e.w(operator)).Dot("At").Call(key),
		jen.If(e.local("acc").Op("==").Nil()).Block(append(e.aside(s.Late, s.In), jen.Return())...))
	e.inlet(s.Stream, append(body, a.adds()...))
	a.firing()
	e.wiring = append(e.wiring, e.w(operator).Op("=").Add(e.rt("window", "NewFixed")).Call(e.port(s), e.shape(s.Stream), e.windowOptions(s), a.windowFuncs()))
}

func (e *emitter) shape(s *check.Stream) jen.Code {
	w := s.Spec.Window
	kind := map[spec.WindowKind]string{spec.Tumbling: "Tumbling", spec.Sliding: "Sliding", spec.Cumulative: "Cumulative"}[w.Kind]
	fields := []jen.Code{keyed("Size", e.duration(w.Size))}
	if w.Months > 0 {
		kind, fields[0] = "Months", keyed("N", jen.Lit(w.Months))
	}
	if w.Every > 0 {
		fields = append(fields, keyed("Every", e.duration(w.Every)))
	}
	offset := w.Offset
	if zone, _ := time.LoadLocation(w.Zone); !w.FollowsWallClock() {
		// It still starts on the zone's hours. The date is fixed, so that generating again never moves a window.
		_, east := time.Date(2025, 1, 1, 0, 0, 0, 0, zone).Zone()
		offset = (offset - time.Duration(east)*time.Second) % w.Size
	}
	if offset != 0 {
		fields = append(fields, keyed("Offset", e.duration(offset)))
	}
	shape := e.rt("window", kind).Values(fields...)
	if w.FollowsWallClock() {
		return e.rt("window", "Local").Values(keyed("Shape", shape), keyed("Zone", e.json.Zone(w.Zone)))
	}
	return shape
}

func (e *emitter) windowOptions(s plan.Step) jen.Code {
	var options []jen.Code
	w := s.Spec.Window
	if w.Zone != "" {
		options = append(options, keyed("Zone", e.json.Zone(w.Zone)))
	}
	if w.Lateness > 0 {
		options = append(options, keyed("Lateness", e.duration(w.Lateness)))
	}
	if s.Out.DeletesDownstream() {
		options = append(options, keyed("Deletes", jen.True()))
	}
	return e.rt("window", "Options").Values(options...)
}
