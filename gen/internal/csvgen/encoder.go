package csvgen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// encoder is the state of one function while it is emitted.
type encoder struct {
	*Generator
	alone   bool // there is one column, so an empty cell would be an empty line
	canFail bool
}

// Encoder emits a function that appends one record with no line end, and returns its name:
//
//	func appendX(b []byte, v *T) ([]byte, error)
//
// Of the columns, it fills those of the given fields. If last is set, it is the text of one more cell.
func (g *Generator) Encoder(name string, t *shape.Type, filled []*shape.Field, last string) (funcName string) {
	e := &encoder{Generator: g, alone: len(Written(t)) == 1 && last == ""}
	var body []jen.Code
	for i, f := range Written(t) {
		if i > 0 {
			body = append(body, e.b().Op("=").Append(e.b(), jen.LitRune(',')))
		}
		if slices.Contains(filled, f) {
			body = append(body, e.field(f))
		}
	}
	if last != "" {
		body = append(body, e.b().Op("=").Append(e.b(), jen.Lit(","+last).Op("...")))
	}
	if e.canFail {
		body = append([]jen.Code{jen.Var().Add(g.n.Local("err")).Error(), g.n.Local("start").Op(":=").Len(e.b())}, body...)
	}
	funcName = g.n.Global("append" + names.Exported(name) + "CSV")
	g.file.Func().Id(funcName).Params(e.b().Index().Byte(), g.n.Local("v").Op("*").Add(g.n.Type(t.Go))).Params(jen.Index().Byte(), jen.Error()).
		Block(append(body, jen.Return(e.b(), jen.Nil()))...).Line()
	return funcName
}

// Format returns the csvwire.Sink for a sink of t, with any further columns.
func (g *Generator) Format(t *shape.Type, more ...string) jen.Code {
	return g.wire("Sink").ValuesFunc(func(list *jen.Group) {
		for _, f := range Written(t) {
			list.Lit(f.Name)
		}
		for _, name := range more {
			list.Lit(name)
		}
	})
}

func (e *encoder) b() *jen.Statement { return e.n.Local("b") }

func (e *encoder) field(f *shape.Field) jen.Code {
	pointers := jsongen.EmbeddedPointers(f)
	t, isPointer := cellOf(f)
	value, address := e.json.Select(f.Path), jen.Op("&").Add(e.json.Select(f.Path))
	if isPointer {
		pointers, value, address = append(pointers, f.Path), jen.Op("*").Add(value), value
	}
	write := e.value(t, f, value, address, len(pointers) > 0)
	for _, path := range slices.Backward(pointers) {
		write = jen.If(e.json.Select(path).Op("!=").Nil()).Block(write)
	}
	return write
}

func (e *encoder) value(t *shape.Type, f *shape.Field, value, address jen.Code, nullable bool) jen.Code {
	call := func(function jen.Code, args ...jen.Code) jen.Code {
		return e.b().Op("=").Add(function).Call(append([]jen.Code{e.b()}, args...)...)
	}
	try := func(function jen.Code, args ...jen.Code) jen.Code {
		e.canFail = true
		err := e.n.Local("err")
		return jen.If(jen.List(e.b(), err).Op("=").Add(function).Call(append([]jen.Code{e.b()}, args...)...), jen.Add(err).Op("!=").Nil()).
			Block(jen.Return(e.b().Index(jen.Empty(), e.n.Local("start")), e.wire("InColumn").Call(jen.Lit(f.Name), err)))
	}
	as := func(kind types.BasicKind) jen.Code {
		if types.Identical(t.Go, types.Typ[kind]) {
			return value
		}
		return jen.Id(types.Typ[kind].Name()).Call(value)
	}
	switch {
	case t.Marshaler:
	case t.Kind == shape.String && (nullable || e.alone || f.Tag.Required):
		return call(e.wire("AppendPresent"), as(types.String))
	case t.Kind == shape.String:
		return call(e.wire("AppendString"), as(types.String))
	case t.Kind == shape.Bool:
		return call(e.n.Qual("strconv", "AppendBool"), as(types.Bool))
	case t.Kind == shape.Int && f.Tag.Decimal >= 0:
		return call(e.scalar("AppendDecimal"), as(types.Int64), jen.Lit(f.Tag.Decimal))
	case t.Kind == shape.Int:
		return call(e.scalar("AppendInt"), as(types.Int64))
	case t.Kind == shape.Uint:
		return call(e.scalar("AppendUint"), as(types.Uint64))
	case t.Is(types.Float32):
		return try(e.scalar("AppendFloat32"), as(types.Float32))
	case t.Kind == shape.Float:
		return try(e.scalar("AppendFloat"), as(types.Float64))
	case t.Kind == shape.Time && f.Tag.Unit != 0:
		return call(e.scalar("AppendEpoch"), value, e.json.Unit(f.Tag.Unit))
	case t.Kind == shape.Time && f.Tag.Layout != "":
		return call(e.wire("AppendLayout"), value, jen.Lit(f.Tag.Layout), e.json.Zone(f.Tag.Zone))
	case t.Kind == shape.Time:
		return try(e.scalar("AppendTime"), value)
	}
	return try(e.wire("AppendJSON"), address, jen.Id(e.json.ValueEncoder(t, f.Tag)))
}
