package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
)

// window declares the two halves of a windowed stream: adding a row, and making the row of a key and window.
func (e *emitter) window(step plan.Step) {
	s, name := step.Stream, step.Out.Name
	accType, aggregates := e.accumulatorType(step)
	operator := e.field(name, jen.Op("*").Add(e.rt("window", "Fixed")).Types(jen.Id(accType)))
	fire := e.members.Global(methodName("fire", name))
	e.wiring = append(e.wiring, e.w(operator).Op("=").Add(e.rt("window", "NewFixed")).Call(
		e.w("Port").Call(jen.Lit(name)), e.rt("window", "Tumbling").Values(keyed("Size", e.duration(s.Spec.Window.Size))), e.rt("window", "Options").Values(),
		e.rt("window", "Funcs").Types(jen.Id(accType)).Add(lines(
			keyed("Merge", jen.Parens(jen.Op("*").Id(accType)).Dot("merge")), keyed("Code", jen.Parens(jen.Op("*").Id(accType)).Dot("code")), keyed("Fire", e.w(fire))))))

	f := frame{emitter: e, row: "in", aggregates: aggregates}
	build, key := f.keyBytes(s.Key)
	body := append([]jen.Code{e.noPreviews(step), e.rowtime(s.InputExprs()), f.unless(s.Where, "where")}, build...)
	body = append(body,
		e.local("acc").Op(":=").Add(e.w(operator)).Dot("At").Call(key),
		jen.If(e.local("acc").Op("==").Nil()).Block(append(e.late(s), jen.Return())...))
	for _, a := range s.Aggregates {
		body = append(body, f.add(a))
	}
	e.inlet(s, body)

	body, f.keys = e.keyParts(s)
	e.method(fire, "makes the row of streams."+name+" for one key and window.",
		[]jen.Code{e.local("key").String(), e.local("acc").Op("*").Id(accType), e.local("win").Add(e.rt("stream", "Window"))},
		append(append(body, e.rowtime(s.OutputExprs())), f.makeRow(s)...))
}

// noPreviews keeps a window upstream from feeding the step with rows that are not final.
func (e *emitter) noPreviews(s plan.Step) jen.Code {
	if !s.Cascaded {
		return jen.Null()
	}
	return jen.If(e.w("Preview")).Block(jen.Return())
}

// late hands the input to whatever reads STREAM.late, or else keeps it aside.
func (e *emitter) late(s *check.Stream) []jen.Code {
	if s.Late.IsRead() {
		return e.forward(s.Late, e.local("in"))
	}
	return []jen.Code{e.output(s.Late.Name, s.In).Dot("Put").Call(e.local("in"))}
}
