package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
)

// stateless declares the method of a stream that filters and reshapes rows one at a time.
func (e *emitter) stateless(s *check.Stream) {
	in := e.over("in")
	body := []jen.Code{e.rowtime(s, slices.Concat(s.InputExprs(), s.OutputExprs())), in.unless(s.Where, "where")}
	e.inlet(s, append(body, in.makeRow(s)...))
}

// inlet declares the method that takes the stream's input.
func (e *emitter) inlet(s *check.Stream, body []jen.Code) {
	e.method(e.inlets[s], "takes a row into streams."+s.Out.Name+".", []jen.Code{e.param("in", s.In)}, body)
}

// makeRow makes the stream's row, and hands it on if it passes having.
func (f frame) makeRow(s *check.Stream) []jen.Code {
	code, row := f.buildRow(s)
	return append(code, f.forward(s.Out, f.local(row))...)
}

// buildRow makes the row, in the local that it names, and returns from the function if it fails having.
func (f frame) buildRow(s *check.Stream) (code []jen.Code, row string) {
	row = f.row
	if s.Spec.Type.IsSet() {
		row = "out"
		field := f.field(s.Out.Name+" row", f.names.Type(s.Out.Type))
		code = append(code, f.local(row).Op(":=").Op("&").Add(f.w(field)))
		for _, a := range s.Select {
			code = append(code, f.assign(s, a)...)
		}
	}
	return append(code, f.over(row).unless(s.Having, "having")), row
}

func (f frame) assign(s *check.Stream, a *check.Assignment) []jen.Code {
	target, want := f.selector("out", a.Field), a.Field.Last().Type()
	if a.Box {
		want, _ = check.Deref(want)
	}
	value := f.expr(a.Value)
	if a.Convert && check.Is(want, types.IsInteger) {
		value = f.rt("agg", "Narrow").Types(f.names.Type(want)).Call(value)
	} else if a.Convert {
		value = f.names.Type(want).Call(value)
	}
	code := []jen.Code{jen.Add(target).Op("=").Add(value)}
	if a.Box {
		code = f.box(s.Out.Name+" "+a.Field.String(), want, target, value)
	}
	var needs []jen.Code // unless these hold, the field is nil
	for _, need := range a.Needs {
		needs = append(needs, f.accumulator(need).Dot("Seen").Call())
	}
	for _, side := range a.Value.Assumes {
		needs = append(needs, f.local(f.sides[side]).Op("!=").Nil())
	}
	if len(needs) == 0 {
		return code
	}
	all := jen.Add(needs[0])
	for _, need := range needs[1:] {
		all.Op("&&").Add(need)
	}
	return []jen.Code{jen.If(jen.Add(target).Op("=").Nil(), all).Block(code...)}
}
