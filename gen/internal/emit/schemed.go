package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/modelgen"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// schemedDecoder reads Avro or Protobuf, and JSON in a run that takes the source's records from files.
func (e *emitter) schemedDecoder(s *check.Source, wire *shape.Type, needs shape.Needs) decoding {
	name, row := s.Out.Name, e.names.Type(s.Out.Type)
	typ := e.names.Global(identifier(name + " " + s.Spec.Format.Value + " decoder"))
	d, value, in := e.local("d"), e.local("value"), e.local("in")
	e.decls.Line().Line().Commentf("%s reads sources.%s, which --in gives as JSON.", typ, name).Line().
		Type().Id(typ).Struct(
		jen.Id("binary").Op("*").Add(e.rt("codec/registry", "Decoder")).Types(row),
		jen.Id("json").Add(e.jsonDecoder(s, wire, needs)),
	).Line().Line().
		Func().Params(jen.Add(d).Op("*").Id(typ)).Id("decode").Params(jen.Add(value).Index().Byte(), e.param("in", s.Out.Type)).Params(jen.Uint64(), jen.Error()).Block(
		jen.If(jen.Add(d).Dot("binary").Op("==").Nil()).Block(jen.Return(jen.Add(d).Dot("json").Dot("decode").Call(value, in))),
		jen.Return(jen.Add(d).Dot("binary").Dot("Decode").Call(value, in)),
	)
	binary := e.rt("codec/registry", "NewDecoder").Types(row).Call(e.local("base").Dot("SourceFormat").Call(jen.Lit(name)), jen.Lit(needs.Keep))
	return decoding{
		typ:    jen.Id(typ),
		start:  jen.Id(typ).Values(keyed("binary", binary)),
		format: modelgen.Format(e.file, e.names, e.json, s.Spec.Format.Value, "sources."+name, wire, &needs),
	}
}

func (e *emitter) schemedEncoder(s *check.Sink, wire *shape.Type) encoding {
	name := s.Spec.Name.Value
	return encoding{
		value:  e.rt("codec/registry", "NewEncoder").Types(e.names.Type(wire.Go)).Call(e.local("base").Dot("SinkFormat").Call(jen.Lit(name))),
		format: modelgen.Format(e.file, e.names, e.json, s.Spec.Format.Value, "sinks."+name, wire, nil),
	}
}
