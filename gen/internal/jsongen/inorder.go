package jsongen

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// inOrder returns the shortcut for a record that has just the struct's fields in their order, if all of them are plain.
func (d *decoder) inOrder(t *shape.Type, watched int, reset jen.Code) jen.Code {
	fields := t.Decoded()
	if t.Kind != shape.Struct || t.Unmarshaler || len(fields) == 0 {
		return jen.Null()
	}
	c, ok := d.n.Local("c"), d.n.Local("ok")
	var steps []jen.Code
	before := "{"
	for index, f := range fields {
		if !isPlain(f, index) || strconv.QuoteToASCII(f.Name) != `"`+f.Name+`"` {
			return jen.Null()
		}
		method, into := d.plainTarget(f)
		step := jen.Add(c).Op("=").Add(c)
		for text := range slices.Chunk([]byte(before+`"`+f.Name+`":`), 16) {
			after := "After"
			if len(text) < 8 {
				after = "AfterShort"
			}
			step.Dot(after).Call(jen.Id("`" + string(text) + "`"))
		}
		steps = append(steps, step.Dot(method).Call(into))
		before = ","
	}
	whole := d.r().Dot("Whole").Call(jen.Add(c).Dot("AfterShort").Call(jen.Lit("}")))
	steps = append(steps, jen.If(whole).Block(jen.Return(bits(1<<watched-1), jen.Nil())), reset)
	return jen.If(jen.List(c, ok).Op(":=").Add(d.r()).Dot("InOrder").Call(), ok).Block(steps...)
}

// plainTarget returns the method of jsonwire.Cursor that reads a plain field, and the pointer that it takes.
func (d *decoder) plainTarget(f *shape.Field) (method string, into jen.Code) {
	basic := f.Type.Go.Underlying().(*types.Basic)
	method = map[types.BasicKind]string{types.String: "Text", types.Bool: "Bool", types.Float64: "Float", types.Int64: "Int", types.Int: "Int"}[basic.Kind()]
	switch into = d.field(f.Path).address(); {
	case basic.Kind() == types.Int:
		into = d.wire("AsInt64").Call(into)
	case !types.Identical(f.Type.Go, basic):
		into = jen.Parens(jen.Op("*").Id(basic.Name())).Call(into)
	}
	return method, into
}
