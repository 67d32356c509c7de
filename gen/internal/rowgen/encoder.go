package rowgen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// An encoder is a function that has been emitted.
type encoder struct {
	name   string
	t      *shape.Type
	fields []*shape.Field
}

// Encoder emits, once for each type and fields, a function that appends them as columns, and returns its name:
//
//	func name(b []byte, v *T) ([]byte, error)
//
// With an error, which names the field, it returns b at the length it had.
func (g *Generator) Encoder(name string, t *shape.Type, fields []*shape.Field) (funcName string) {
	for _, e := range g.encoders {
		if e.t == t && slices.Equal(e.fields, fields) {
			return e.name
		}
	}
	funcName = g.n.Global(names.Unexported(name))
	g.encoders = append(g.encoders, encoder{funcName, t, fields})

	var body []jen.Code
	if slices.ContainsFunc(fields, canFail) {
		body = append(body, jen.Var().Add(g.n.Local("err")).Error(), g.n.Local("start").Op(":=").Len(g.b()))
	}
	if slices.ContainsFunc(fields, func(f *shape.Field) bool { return columnType(f) == "JSON" }) {
		body = append(body, jen.Var().Add(g.n.Local("at")).Int())
	}
	for _, f := range fields {
		body = append(body, g.column(f)...)
	}
	g.file.Func().Id(funcName).Params(g.b().Index().Byte(), g.n.Local("v").Op("*").Add(g.n.Type(t.Go))).
		Params(jen.Index().Byte(), jen.Error()).Block(append(body, jen.Return(g.b(), jen.Nil()))...).Line()
	return funcName
}

func canFail(f *shape.Field) bool {
	t, _ := pointee(f.Type)
	return columnType(f) == "JSON" || t.Marshaler
}

// pointee returns what is behind all of t's pointers, and their number.
func pointee(t *shape.Type) (_ *shape.Type, depth int) {
	for ; t.Kind == shape.Pointer; t = t.Elem {
		depth++
	}
	return t, depth
}

func (g *Generator) column(f *shape.Field) []jen.Code {
	var pointers []jen.Code
	for _, path := range jsongen.EmbeddedPointers(f) {
		pointers = append(pointers, g.json.Select(path))
	}
	t, depth := pointee(f.Type)
	value := g.json.Select(f.Path)
	address := jen.Op("&").Add(value)
	for range depth {
		pointers = append(pointers, value)
		address, value = value, jen.Op("*").Add(value)
	}
	write := g.write(f, t, value, address)
	if len(pointers) == 0 {
		return write
	}
	present := jen.Add(pointers[0]).Op("!=").Nil()
	for _, pointer := range pointers[1:] {
		present.Op("&&").Add(pointer).Op("!=").Nil()
	}
	return []jen.Code{g.call("AppendBool", present), jen.If(present).Block(write...)}
}

func (g *Generator) write(f *shape.Field, t *shape.Type, value, address jen.Code) []jen.Code {
	as := func(kind types.BasicKind) jen.Code {
		if types.Identical(t.Go, types.Typ[kind]) {
			return value
		}
		return jen.Id(types.Typ[kind].Name()).Call(value)
	}
	var code jen.Code
	switch {
	case columnType(f) == "JSON":
		return []jen.Code{
			jen.List(g.b(), g.n.Local("at")).Op("=").Add(g.wire("Open")).Call(g.b()),
			g.try(f, jen.Id(g.json.ValueEncoder(t, f.Tag)), address),
			g.wire("Close").Call(g.b(), g.n.Local("at")),
		}
	case t.Marshaler:
		code = g.try(f, g.wire("AppendMarshaled"), address)
	case t.Kind == shape.Bool:
		code = g.call("AppendBool", as(types.Bool))
	case t.Kind == shape.Int:
		code = g.call("AppendInt", as(types.Int64))
	case t.Kind == shape.Uint:
		code = g.call("AppendUint", as(types.Uint64))
	case t.Is(types.Float32):
		code = g.call("AppendFloat32", as(types.Float32))
	case t.Kind == shape.Float:
		code = g.call("AppendFloat", as(types.Float64))
	case t.Kind == shape.Time:
		code = g.call("AppendTime", value)
	case t.Kind == shape.Array:
		code = g.call("AppendText", jen.Parens(value).Index(jen.Op(":")))
	default:
		code = g.call("AppendText", value)
	}
	return []jen.Code{code}
}

func (g *Generator) b() *jen.Statement { return g.n.Local("b") }

func (g *Generator) wire(name string) *jen.Statement {
	return g.n.Qual(names.Runtime+"codec/rowwire", name)
}

// call appends with a function of rowwire that cannot fail.
func (g *Generator) call(function string, arg jen.Code) jen.Code {
	return g.b().Op("=").Add(g.wire(function)).Call(g.b(), arg)
}

// try appends f with a function that can.
func (g *Generator) try(f *shape.Field, function, arg jen.Code) jen.Code {
	err := g.n.Local("err")
	return jen.If(jen.List(g.b(), err).Op("=").Add(function).Call(g.b(), arg), jen.Add(err).Op("!=").Nil()).Block(jen.Return(
		g.b().Index(jen.Empty(), g.n.Local("start")),
		g.n.Qual(names.Runtime+"codec/jsonwire", "InField").Call(jen.Lit(f.Name), err),
	))
}
