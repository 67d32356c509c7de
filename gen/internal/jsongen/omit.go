package jsongen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// condition returns the test of whether f is written, or nil if it always is.
func (g *Generator) condition(f *shape.Field) jen.Code {
	var tests []jen.Code
	for _, path := range EmbeddedPointers(f) {
		tests = append(tests, g.field(path).value().Op("!=").Nil())
	}
	src := g.field(f.Path)
	if f.OmitEmpty && f.Type.Kind != shape.Struct && f.Type.Kind != shape.Time {
		tests = append(tests, g.notEmpty(f.Type, src))
	}
	// A scalar without IsZero is zero just when it is empty, and go vet rejects a repeated test.
	if f.OmitZero && (!f.OmitEmpty || !zeroIsEmpty(f.Type)) {
		tests = append(tests, g.notZero(f.Type, src))
	}
	if len(tests) == 0 {
		return nil
	}
	all := jen.Add(tests[0])
	for _, test := range tests[1:] {
		all.Op("&&").Add(test)
	}
	return all
}

func (g *Generator) notEmpty(t *shape.Type, src place) jen.Code {
	switch t.Kind {
	case shape.Bool:
		return src.value()
	case shape.Int, shape.Uint, shape.Float:
		return src.value().Op("!=").Lit(0)
	case shape.String, shape.Number:
		return src.value().Op("!=").Lit("")
	case shape.Bytes, shape.Slice, shape.Array, shape.Map:
		return jen.Len(src.value()).Op("!=").Lit(0)
	case shape.Pointer, shape.Any:
		return src.value().Op("!=").Nil()
	default:
		return jen.Op("!").Add(g.wire("IsZero")).Call(src.address())
	}
}

func (g *Generator) notZero(t *shape.Type, src place) jen.Code {
	switch {
	case zeroIsEmpty(t):
		return g.notEmpty(t, src)
	case t.HasIsZero() && t.Kind != shape.Pointer && t.Kind != shape.Any:
		return jen.Op("!").Add(src.value()).Dot("IsZero").Call()
	}
	return jen.Op("!").Add(g.wire("IsZero")).Call(src.address())
}

func zeroIsEmpty(t *shape.Type) bool {
	return !t.HasIsZero() && (t.Kind <= shape.Number || t.Kind == shape.Pointer || t.Kind == shape.Any)
}
