package jsongen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// Encoder emits, once for each type, a function that appends one JSON object, and returns its name:
//
//	func appendX(b []byte, v *T) ([]byte, error)
//
// With an error, which names the field, it returns b at the length it had.
func (g *Generator) Encoder(t *shape.Type) (funcName string) {
	return g.encoder(tagged{t, shape.NoTag})
}

func (g *Generator) encoder(t tagged) string {
	if name, ok := g.encoders[t]; ok {
		return name
	}
	name := g.n.Global("append" + title(t.Type))
	g.encoders[t] = name
	function := g.file.Func().Id(name)
	function.Add(g.encoderFunc(t, func(e *encoder) []jen.Code {
		v := pointee(g.n.Local("v"))
		switch {
		case t.Marshaler || t.leftToStd():
			return e.write(t, v)
		case t.Kind == shape.Struct:
			return e.writeObject(t.Type)
		}
		return e.writeInline(t, v)
	})).Line()
	return name
}

// encoder is the state of one function while it is emitted.
type encoder struct {
	*Generator
	current   *shape.Field // the field being written, if any
	canFail   bool
	usesStart bool
}

// encoderFunc returns the signature and body of a function that appends a t.
func (g *Generator) encoderFunc(t tagged, emit func(*encoder) []jen.Code) jen.Code {
	e := &encoder{Generator: g}
	body := emit(e)
	return jen.Params(e.b().Index().Byte(), g.n.Local("v").Op("*").Add(g.n.Type(t.Go))).Params(jen.Index().Byte(), jen.Error()).BlockFunc(func(b *jen.Group) {
		if e.canFail {
			b.Var().Add(g.n.Local("err")).Error()
		}
		if e.canFail || e.usesStart {
			b.Add(g.n.Local("start")).Op(":=").Len(e.b())
		}
		for _, statement := range body {
			b.Add(statement)
		}
		b.Return(e.b(), jen.Nil())
	})
}

func (e *encoder) b() *jen.Statement { return e.n.Local("b") }

func (e *encoder) text(text string) jen.Code {
	if len(text) == 1 {
		return e.b().Op("=").Append(e.b(), jen.LitRune(rune(text[0])))
	}
	return e.b().Op("=").Append(e.b(), literal(text).Op("..."))
}

// call appends with a function that cannot fail.
func (e *encoder) call(function jen.Code, args ...jen.Code) []jen.Code {
	return []jen.Code{e.b().Op("=").Add(function).Call(append([]jen.Code{e.b()}, args...)...)}
}

// try appends with a function that can.
func (e *encoder) try(function jen.Code, args ...jen.Code) []jen.Code {
	e.canFail = true
	err := e.n.Local("err")
	cause := err
	if e.current != nil {
		cause = e.wire("InField").Call(jen.Lit(e.current.Name), err)
	}
	return []jen.Code{jen.If(
		jen.List(e.b(), err).Op("=").Add(function).Call(append([]jen.Code{e.b()}, args...)...),
		jen.Add(err).Op("!=").Nil(),
	).Block(jen.Return(e.b().Index(jen.Empty(), e.n.Local("start")), cause))}
}

func (e *encoder) writeObject(t *shape.Type) (body []jen.Code) {
	fields := slices.DeleteFunc(slices.Clone(t.Fields), func(f *shape.Field) bool { return f.Hidden })
	// If no member is sure to come first, each starts with a comma, and CloseObject mends the first.
	opensLate := len(fields) == 0 || e.condition(fields[0]) != nil
	for i, f := range fields {
		e.current = f
		separator := ","
		if i == 0 && !opensLate {
			separator = "{"
		}
		member := append([]jen.Code{e.text(separator + `"` + f.Name + `":`)}, e.writeField(f)...)
		if condition := e.condition(f); condition != nil {
			member = []jen.Code{jen.If(condition).Block(member...)}
		}
		body = append(body, member...)
	}
	if opensLate {
		e.usesStart = true
		return append(body, e.call(e.wire("CloseObject"), e.n.Local("start"))...)
	}
	return append(body, e.text("}"))
}

func (e *encoder) writeField(f *shape.Field) []jen.Code {
	t, src := withTag(f.Type, f.Tag), e.field(f.Path)
	if !f.Quoted || t.Leaf().Marshaler {
		return e.write(t, src)
	}
	if t.Kind == shape.Pointer {
		return e.orNull(src, e.writeQuoted(t.elem(), pointee(src.value())))
	}
	return e.writeQuoted(t, src)
}

func (e *encoder) writeQuoted(t tagged, src place) []jen.Code {
	if t.Kind == shape.String {
		return e.call(e.wire("AppendQuotedString"), as(types.String, t, src))
	}
	return slices.Concat([]jen.Code{e.text(`"`)}, e.write(t, src), []jen.Code{e.text(`"`)})
}

func (e *encoder) orNull(pointer place, write []jen.Code) []jen.Code {
	return []jen.Code{jen.If(pointer.value().Op("==").Nil()).Block(e.text("null")).Else().Block(write...)}
}

func (e *encoder) write(t tagged, src place) []jen.Code {
	switch {
	case t.Marshaler || t.leftToStd():
		return e.try(e.wire("AppendMarshaled"), src.address())
	case t.hasOwnFunc():
		return e.try(jen.Id(e.encoder(t)), src.address())
	}
	return e.writeInline(t, src)
}

func (e *encoder) writeInline(t tagged, src place) []jen.Code {
	switch t.Kind {
	case shape.Bool:
		return e.call(e.n.Qual("strconv", "AppendBool"), as(types.Bool, t, src))
	case shape.Int:
		if t.tag.Decimal >= 0 {
			return e.call(e.scalar("AppendDecimal"), as(types.Int64, t, src), jen.Lit(t.tag.Decimal))
		}
		return e.call(e.scalar("AppendInt"), as(types.Int64, t, src))
	case shape.Uint:
		return e.call(e.scalar("AppendUint"), as(types.Uint64, t, src))
	case shape.Float:
		if t.Is(types.Float32) {
			return e.try(e.scalar("AppendFloat32"), as(types.Float32, t, src))
		}
		return e.try(e.scalar("AppendFloat"), as(types.Float64, t, src))
	case shape.String:
		return e.call(e.wire("AppendString"), as(types.String, t, src))
	case shape.Number:
		return e.try(e.wire("AppendNumber"), src.value())
	case shape.Bytes:
		return e.call(e.wire("AppendBytes"), src.value())
	case shape.Time:
		return e.writeTime(t.tag, src)
	case shape.Pointer:
		return e.orNull(src, e.write(t.elem(), pointee(src.value())))
	case shape.Array:
		return e.try(e.wire("AppendSlice"), src.operand().Index(jen.Op(":")), e.writeFunc(t.elem()))
	case shape.Slice:
		return e.try(e.wire("AppendSlice"), src.value(), e.writeFunc(t.elem()))
	default:
		return e.try(e.wire("AppendMap"), src.value(), e.writeFunc(t.elem()))
	}
}

func (e *encoder) writeTime(tag shape.Tag, src place) []jen.Code {
	switch {
	case tag.Unit != 0:
		return e.call(e.scalar("AppendEpoch"), src.value(), e.Unit(tag.Unit))
	case tag.Layout != "":
		return e.call(e.wire("AppendLayout"), src.value(), jen.Lit(tag.Layout), e.Zone(tag.Zone))
	}
	return e.try(e.wire("AppendTime"), src.value())
}

// writeFunc returns a func(b []byte, v *T) ([]byte, error).
func (e *encoder) writeFunc(t tagged) jen.Code {
	if t.hasOwnFunc() {
		return jen.Id(e.encoder(t))
	}
	return jen.Func().Add(e.encoderFunc(t, func(e *encoder) []jen.Code { return e.write(t, pointee(e.n.Local("v"))) }))
}

// as converts src to a basic type, unless it has that type.
func as(kind types.BasicKind, t tagged, src place) jen.Code {
	if types.Identical(t.Go, types.Typ[kind]) {
		return src.value()
	}
	return jen.Id(types.Typ[kind].Name()).Call(src.value())
}
