package emit

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/gen/internal/rowgen"
)

// put writes a row to a sink.
func (e *emitter) put(s *check.Sink, t types.Type, row jen.Code) jen.Code {
	name, wire := s.Spec.Name.Value, e.Shapes.Of(t)
	var forms []jen.Code
	if how := e.encoderFor(s, wire); how.value != nil {
		forms, e.formats["sinks."+name] = append(forms, keyed("Value", how.value)), how.format
		if how.deleted != nil {
			forms = append(forms, keyed("Deleted", how.deleted))
		}
	}
	if s.IsStore() && len(s.Key) > 0 {
		forms = append(forms, keyed("Key", jen.Id(e.rows.Encoder(name+" key", wire, s.Key))))
	}
	if s.Record != nil && len(s.Record.Fields) > 0 {
		forms = append(forms, keyed("Meta", jen.Id(e.rows.Encoder(name+" meta", wire, s.Record.Fields))))
	}
	if s.IsDatabase() {
		forms = append(forms, keyed("Columns", jen.Id(e.rows.Encoder(name+" columns", wire, rowgen.Columns(wire)))))
	}
	if len(s.PathFields) > 0 {
		forms = append(forms, keyed("Field", e.pathValues(s, t)))
	}
	if s.Deletes() {
		key := *wire
		key.Fields = s.Key
		forms = append(forms, keyed("KeyJSON", jen.Id(e.json.Encoder(&key))))
	}
	return e.output(name, t, forms...).Dot("Put").Call(row)
}

// output adds the worker's way to a sink, or to where rows are kept aside.
func (e *emitter) output(name string, t types.Type, forms ...jen.Code) *jen.Statement {
	field := e.field(name+" sink", jen.Op("*").Add(e.rt("engine", "Output")).Types(e.names.Type(t)))
	codec := e.rt("engine", "Codec").Types(e.names.Type(t)).Values(append([]jen.Code{keyed("JSON", jen.Id(e.json.Encoder(e.Shapes.Of(t))))}, forms...)...)
	e.wiring = append(e.wiring, e.w(field).Op("=").Add(e.rt("engine", "NewOutput")).Call(e.local("base"), jen.Lit(name), codec))
	return e.w(field)
}

func (e *emitter) sinkDef(s *check.Sink) jen.Code {
	def := []jen.Code{keyed("Name", jen.Lit(s.Spec.Name.Value)), was(s.Spec.Was), e.opener(s.Spec.Connector.Value, "OpenSink"), e.formatDef("sinks." + s.Spec.Name.Value), keyed("Inputs", stringList(plan.SinkInputs(s)))}
	if s.IsDatabase() {
		def = append(def, e.windowColumn(s), keyed("Table", e.rows.Table(rowgen.Columns(e.Shapes.Of(s.From.Type)), s.Key, e.ranking(s))))
	} else if s.IsStore() && (len(s.Key) > 0 || s.Record != nil) {
		def = append(def, keyed("Table", e.rows.Table(s.Key, s.Key, e.record(s))))
	}
	if len(s.PathFields) > 0 {
		def = append(def, keyed("PathFields", pathFields(s)))
	}
	return jen.Values(def...)
}
