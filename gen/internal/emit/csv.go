package emit

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/changegen"
	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

func (e *emitter) csvDecoder(s *check.Source, wire *shape.Type, needs shape.Needs) decoding {
	typ, columns := e.csv.Decoder(s.Out.Name, wire, needs, func(f *shape.Field) bool { return plan.Reads(s.Out, f) })
	return decoding{typ: jen.Id(typ), format: jen.Id(columns), begin: func(decoder, b jen.Code) jen.Code {
		return jen.Add(decoder).Dot("reader").Dot("Use").Call(jen.Add(b).Dot("CSVHeader").Call(), jen.Id(columns), jen.Add(b).Dot("Settings").Call().Dot("CSV"))
	}}
}

// csvEncoder gives a file whose rows can be deleted a column that says so.
func (e *emitter) csvEncoder(s *check.Sink, wire *shape.Type) encoding {
	name := s.Spec.Name.Value
	if !s.Deletes() || s.IsStore() {
		return encoding{value: jen.Id(e.csv.Encoder(name, wire, wire.Fields, "")), format: e.csv.Format(wire)}
	}
	return encoding{
		value:   jen.Id(e.csv.Encoder(name, wire, wire.Fields, "false")),
		deleted: jen.Id(e.csv.Encoder(name+" deleted", wire, s.Key, "true")),
		format:  e.csv.Format(wire, "_deleted"),
	}
}

func (e *emitter) debeziumDecoder(s *check.Source, wire *shape.Type, needs shape.Needs) decoding {
	var key [][]*types.Var
	for _, path := range s.Table {
		key = append(key, path)
	}
	typ, value := changegen.Decoder(e.names, e.json, wire, key, needs)
	return decoding{typ: typ, start: value, walks: true}
}
