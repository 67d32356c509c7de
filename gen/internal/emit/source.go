package emit

import (
	"cmp"
	"go/types"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// source wires in all that a source gives: records, Go values and invalid records.
func (e *emitter) source(s *check.Source) {
	name, in := s.Out.Name, e.local("in")
	forward := e.forward(s.Out, in)
	if !e.IsValuesOnly(s) {
		e.decodeLoop(s, forward)
	}
	e.wiring = append(e.wiring, e.rt("engine", "OnEvent").Call(e.local("base"), jen.Lit(name), jen.Func().Params(e.param("in", s.Out.Type)).Block(forward...)))
	if s.Invalid.IsRead() {
		reject := e.members.Global(methodName("reject", name))
		e.method(reject, "takes a row of "+s.Invalid.Name+".", []jen.Code{e.param("in", s.Invalid.Type)}, e.forward(s.Invalid, in))
		e.wiring = append(e.wiring, e.w("OnInvalid").Call(jen.Lit(name), e.w(reject)))
	}
}

// decodeLoop declares the loop over a batch of the source's records.
func (e *emitter) decodeLoop(s *check.Source, forward []jen.Code) {
	name, wire := s.Out.Name, e.Shapes.Of(s.Out.Type)
	options := shape.Needs{Keep: e.Kept[s.Out]}
	for _, path := range s.TimeFields {
		if e.Shapes.TagOf(path.Last()).Meta == "" {
			options.Required = append(options.Required, path)
		}
	}
	for _, path := range e.Watched[s] {
		options.Watched = append(options.Watched, path)
	}
	how := e.decoderFor(s, wire, options)
	e.formats["sources."+name] = how.format
	decoder := e.field(name+" decoder", how.typ)
	if how.start != nil {
		e.wiring = append(e.wiring, e.w(decoder).Op("=").Add(how.start))
	}
	row := e.field(name+" row", e.names.Type(s.Out.Type))

	b, in, seen, err := e.local("b"), e.local("in"), e.local("seen"), e.local("err")
	begin, next, decode := jen.Null(), jen.Add(b).Dot("Next").Call(), e.w(decoder).Dot("decode").Call(jen.Add(b).Dot("Value"), in)
	if how.begin != nil {
		begin.Add(how.begin(e.w(decoder), b))
	}
	if how.walks {
		next, decode = e.w(decoder).Dot("Next").Call(b), e.w(decoder).Dot("Decode").Call(in)
	}
	body := []jen.Code{
		jen.List(seen, err).Op(":=").Add(decode),
		jen.If(jen.Add(err).Op("!=").Nil()).Block(jen.Add(b).Dot("Reject").Call(err), jen.Continue()),
	}
	for _, field := range wire.Fields {
		if field.Tag.Meta != "" {
			body = append(body, e.meta(s, field))
		}
	}
	accept := jen.Add(b).Dot("AcceptNow").Call(seen)
	if s.Time != nil {
		accept = jen.Add(b).Dot("Accept").Call(e.eventTime(s), seen)
	}
	accept = jen.If(accept).Block(forward...)
	read := e.members.Global(methodName("read", name))
	e.method(read, "decodes a batch of sources."+name+". Its strings borrow from the batch.",
		[]jen.Code{jen.Add(b).Op("*").Add(e.rt("engine", "Batch"))},
		[]jen.Code{jen.Add(in).Op(":=").Op("&").Add(e.w(row)), begin, jen.For(next).Block(append(body, accept)...)})
	e.wiring = append(e.wiring, e.w("OnBatch").Call(jen.Lit(name), e.w(read)))
}

func (e *emitter) eventTime(s *check.Source) jen.Code {
	value := e.over("in").expr(s.Time)
	elem, isPointer := check.Deref(s.Time.Type)
	if isPointer {
		value = jen.Op("*").Add(value) // it is required, so it is not nil
	}
	if check.IsTime(elem) {
		return e.rt("eventtime", "FromTime").Call(value)
	}
	kind, wide := widest(elem)
	return e.rt("eventtime", "From"+kind).Call(e.convert(value, elem, wide), e.duration(s.TimeUnit))
}

// widest names the kind of a basic type as the runtime's functions do, and gives the type that they take.
func widest(t types.Type) (kind string, wide types.Type) {
	switch {
	case check.Is(t, types.IsUnsigned):
		return "Uint", types.Typ[types.Uint64]
	case check.Is(t, types.IsInteger):
		return "Int", types.Typ[types.Int64]
	case check.Is(t, types.IsFloat):
		return "Float", types.Typ[types.Float64]
	case check.Is(t, types.IsBoolean):
		return "Bool", types.Typ[types.Bool]
	}
	return "Text", types.Typ[types.String]
}

// meta fills a field from the record rather than from its value.
func (e *emitter) meta(s *check.Source, field *shape.Field) jen.Code {
	b, v, ok := e.local("b"), e.local("v"), e.local("ok")
	tag, path := field.Tag, check.Path(field.Path)
	elem, isPointer := check.Deref(path.Last().Type())
	set := func(value jen.Code, from types.Type) []jen.Code {
		if value = e.convert(value, from, elem); isPointer {
			return e.box(s.Out.Name+" "+path.String(), elem, e.selector("in", path), value)
		}
		return []jen.Code{e.selector("in", path).Op("=").Add(value)}
	}
	var get *jen.Statement
	var then []jen.Code
	switch tag.Meta {
	case "topic":
		return statements(set(jen.Add(b).Dot("Topic").Call(), types.Typ[types.String]))
	case "partition":
		return statements(set(jen.Add(b).Dot("Partition").Call(), types.Typ[types.Int]))
	case "offset":
		return statements(set(jen.Add(b).Dot("Offset"), types.Typ[types.Int64]))
	case "timestamp":
		if get = jen.Add(b).Dot("Time").Call(); check.IsTime(elem) {
			then = set(v, elem)
		} else {
			method := map[time.Duration]string{time.Second: "Unix", time.Microsecond: "UnixMicro", time.Nanosecond: "UnixNano"}[tag.Unit]
			then = set(jen.Add(v).Dot(cmp.Or(method, "UnixMilli")).Call(), types.Typ[types.Int64])
		}
	default:
		if get = jen.Add(b).Dot("KeyBytes").Call(); tag.Meta == "header" {
			get = jen.Add(b).Dot("Headers").Dot("Get").Call(jen.Lit(tag.Header))
		}
		if check.Is(elem, types.IsString) {
			then = set(e.rt("engine", "Text").Call(v), types.Typ[types.String])
		} else {
			then = set(v, elem)
		}
	}
	code := jen.If(jen.List(v, ok).Op(":=").Add(get), ok).Block(then...)
	if tag.Required || slices.ContainsFunc(s.TimeFields, path.HasPrefix) {
		what := tag.Meta
		if tag.Header != "" {
			what += " " + tag.Header
		}
		code.Else().Block(jen.Add(b).Dot("Lacks").Call(jen.Lit(what)), jen.Continue())
	}
	return code
}

// statements joins statements into one piece of code.
func statements(list []jen.Code) jen.Code {
	code := jen.Add(list[0])
	for _, next := range list[1:] {
		code.Line().Add(next)
	}
	return code
}
