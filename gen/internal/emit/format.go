package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A decoding is how a source's records are read.
type decoding struct {
	// typ has the method decode(value []byte, in *T) (seen uint64, err error).
	typ jen.Code
	// start, if set, gives a worker's decoder its first value. Otherwise that is the zero value.
	start jen.Code
	// format is the source's connector.Format, or nil for JSON.
	format jen.Code
	// begin, if set, readies the decoder for the batch b.
	begin func(decoder, b jen.Code) jen.Code
	// walks is set if a record may hold several rows. In place of decode, typ then has Next(b) and Decode(in).
	walks bool
}

// decoderFor picks a source's decoder by its format.
func (e *emitter) decoderFor(s *check.Source, wire *shape.Type, needs shape.Needs) decoding {
	switch s.Spec.Format.Value {
	case "avro", "protobuf":
		return e.schemedDecoder(s, wire, needs)
	case "csv":
		return e.csvDecoder(s, wire, needs)
	case "debezium":
		return e.debeziumDecoder(s, wire, needs)
	default:
		return decoding{typ: e.jsonDecoder(s, wire, needs)}
	}
}

// jsonDecoder returns a type that sources which are alike share.
func (e *emitter) jsonDecoder(s *check.Source, wire *shape.Type, needs shape.Needs) jen.Code {
	alike := fmt.Sprint(s.Out.Type, needs.Keep, s.TimeFields, e.Watched[s])
	if e.decoders[alike] == "" {
		e.decoders[alike] = e.json.Decoder(wire, needs)
	}
	return jen.Id(e.decoders[alike])
}

// An encoding is how a sink's rows are written. All parts are nil for JSON.
type encoding struct {
	value   jen.Code // an engine.Encoder, in the function that wires a worker
	format  jen.Code // a connector.Format
	deleted jen.Code // an engine.Encoder for the line that deletes a row, if the format has one
}

// encoderFor picks a sink's value encoder by its format.
func (e *emitter) encoderFor(s *check.Sink, wire *shape.Type) encoding {
	switch s.Spec.Format.Value {
	case "avro", "protobuf":
		return e.schemedEncoder(s, wire)
	case "csv":
		return e.csvEncoder(s, wire)
	default:
		return encoding{}
	}
}

// formatDef is the Format field of the source or sink at that path of the spec.
func (e *emitter) formatDef(path string) jen.Code {
	if e.formats[path] == nil {
		return jen.Null()
	}
	return keyed("Format", e.formats[path])
}
