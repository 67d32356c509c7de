package sample

import (
	"encoding/json"

	"github.com/streamgen/streamgen/runtime/codec/csvwire"
)

// Header returns what starts a file of the source's records, if anything does.
func (r *Records) Header() []byte {
	if r.format != "csv" {
		return nil
	}
	var names csvwire.Sink
	for _, f := range r.source.Type.Decoded() {
		names = append(names, f.Name)
	}
	return names.Header()
}

// asText turns a row's JSON into a CSV record or a change event, if the source reads those.
func (r *Records) asText(row []byte) (record []byte) {
	switch r.format {
	case "debezium":
		return append(append([]byte(`{"op":"c","before":null,"after":`), row...), '}')
	case "csv":
		var cells map[string]json.RawMessage
		_ = json.Unmarshal(row, &cells) // it has just been marshaled
		verbatim := func(b []byte, value *json.RawMessage) ([]byte, error) { return append(b, *value...), nil }
		for i, f := range r.source.Type.Decoded() {
			if i > 0 {
				record = append(record, ',')
			}
			if cell, ok := cells[f.Name]; ok {
				record, _ = csvwire.AppendJSON(record, &cell, verbatim)
			}
		}
		return record
	}
	return row
}
