package debezium

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// A meaning is what a schema says of a column beyond its JSON type.
type meaning struct {
	known     bool
	isDecimal bool
	scale     int
	unit      time.Duration // if it is an instant, as a count since 1970
}

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"io.debezium.time.Date":                   day,
	"io.debezium.time.Timestamp":              time.Millisecond,
	"io.debezium.time.MicroTimestamp":         time.Microsecond,
	"io.debezium.time.NanoTimestamp":          time.Nanosecond,
	"org.apache.kafka.connect.data.Date":      day,
	"org.apache.kafka.connect.data.Timestamp": time.Millisecond,
}

// A schema is Kafka Connect's description of a value.
type schema struct {
	Field, Name string
	Fields      []schema
	Parameters  struct{ Scale string }
}

// mostSchemas bounds what is remembered. A topic has a few, one for each time that its table was altered.
const mostSchemas = 64

// useSchema takes the columns' meanings from an event's schema, if it has one.
func (m *images) useSchema(text []byte) error {
	if m.meanings = nil; isNull(text) {
		return nil
	}
	if m.meanings = m.schemas[string(text)]; m.meanings != nil {
		return nil
	}
	meanings, err := parseSchema(text, m.columns)
	if err != nil {
		return fmt.Errorf("its schema is not one of Kafka Connect: %w", err)
	}
	if m.schemas == nil || len(m.schemas) == mostSchemas {
		m.schemas = map[string][]meaning{}
	}
	m.meanings, m.schemas[string(text)] = meanings, meanings
	return nil
}

func parseSchema(text []byte, columns []Column) (meanings []meaning, err error) {
	var event schema
	if err := json.Unmarshal(text, &event); err != nil {
		return nil, err
	}
	meanings = make([]meaning, len(columns))
	for _, image := range event.Fields {
		if image.Field != "before" && image.Field != "after" {
			continue
		}
		for _, field := range image.Fields {
			i := find(columns, field.Field)
			if i < 0 {
				continue
			}
			meanings[i] = meaning{known: true, unit: units[field.Name], isDecimal: field.Name == "org.apache.kafka.connect.data.Decimal"}
			if meanings[i].isDecimal {
				if meanings[i].scale, err = strconv.Atoi(field.Parameters.Scale); err != nil {
					return nil, fmt.Errorf("the decimal %s has no scale", field.Field)
				}
			}
		}
	}
	return meanings, nil
}
