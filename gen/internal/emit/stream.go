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
		if len(s.Select) > 0 || s.Top != nil || s.Out.IsRead() || s.Having.Uses(check.Event{}) || s.Having != nil && len(s.Having.Reads) > 0 {
			code = append(code, f.local(row).Op(":=").Op("&").Add(f.w(field)))
		}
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
	if !a.Box {
		return []jen.Code{jen.Add(target).Op("=").Add(value)}
	}
	code := f.box(s.Out.Name+" "+a.Field.String(), want, target, value)
	if len(a.Needs) == 0 {
		return code
	}
	seen := f.accumulator(a.Needs[0]).Dot("Seen").Call()
	for _, need := range a.Needs[1:] {
		seen.Op("&&").Add(f.accumulator(need)).Dot("Seen").Call()
	}
	return []jen.Code{jen.If(jen.Add(target).Op("=").Nil(), seen).Block(code...)}
}
