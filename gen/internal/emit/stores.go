package emit

import (
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/rowgen"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

var unitNames = map[time.Duration]string{time.Second: "Second", time.Millisecond: "Millisecond", time.Microsecond: "Microsecond", time.Nanosecond: "Nanosecond"}

// ranking returns that element of a sink's connector.Table, if it has one.
func (e *emitter) ranking(s *check.Sink) jen.Code {
	if s.Ranking == nil {
		return jen.Null()
	}
	index := func(path check.Path) jen.Code {
		return jen.Lit(slices.IndexFunc(rowgen.Columns(e.Shapes.Of(s.From.Type)), func(f *shape.Field) bool { return slices.Equal(f.Path, path) }))
	}
	var per, elements []jen.Code
	for _, path := range s.Ranking.Per {
		per = append(per, index(path))
	}
	if len(per) > 0 {
		elements = append(elements, keyed("Per", jen.Index().Int().Values(per...)))
	}
	elements = append(elements, keyed("Window", index(s.Ranking.Window)), keyed("Unit", e.names.Qual("time", unitNames[s.Ranking.Unit])))
	return keyed("Ranking", jen.Op("&").Add(e.rt("connector", "Ranking")).Values(elements...))
}

// record returns that element of a sink's connector.Table, if it has one.
func (e *emitter) record(s *check.Sink) jen.Code {
	if s.Record == nil {
		return jen.Null()
	}
	var fields []jen.Code
	for _, f := range s.Record.Fields {
		field := []jen.Code{keyed("Column", e.rt("connector", "Column").Values(e.rows.Column(f)...))}
		if f.Tag.Meta == "header" {
			field = append(field, keyed("Header", jen.Lit(f.Tag.Header)))
		} else if f.Tag.Unit != 0 {
			field = append(field, keyed("Unit", e.names.Qual("time", unitNames[f.Tag.Unit])))
		}
		fields = append(fields, jen.Values(field...))
	}
	list := jen.Index().Add(e.rt("connector", "RecordField")).Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, fields...)
	return keyed("Record", jen.Op("&").Add(e.rt("connector", "Meta")).Values(keyed("OwnKey", jen.Lit(s.Record.Key != nil)), keyed("Fields", list)))
}
