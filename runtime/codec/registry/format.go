// Package registry is what Avro and Protobuf share: records that are bare or that begin with the id of
// their schema in a Confluent-compatible registry.
package registry

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/streamgen/streamgen/runtime/codec/model"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// headerSize is that of a zero byte and a schema's id.
const headerSize = 5

// A Schema is the text of one, with the name by which others refer to it.
type Schema struct{ Name, Text string }

// A Language is one kind of schema.
type Language struct {
	Name string
	Type sr.SchemaType
	// Derive gives a struct's own schema, and what writes values by it.
	Derive func(*model.Type) (schema string, write model.Write, err error)
	// Framed reads what follows a schema's id. That schema comes last, after those that it needs.
	Framed func(schemas []Schema, into *model.Type) (model.Read, error)
	// Bare reads records that have no header.
	Bare func(settings *config.KafkaSource, into *model.Type) (model.Read, error)
	// AfterID is what a record of the derived schema has between its id and its value.
	AfterID []byte
}

// A Format is a Language for one struct.
type Format struct {
	Language *Language
	Record   *model.Record
}

// Name implements connector.Format.
func (f Format) Name() string { return f.Language.Name }

type sink struct {
	Format
	header []byte
	write  model.Write
}

// OpenSink implements connector.Schemed. It registers the struct's schema, unless the run only checks.
func (f Format) OpenSink(ctx context.Context, settings *config.Sink, env connector.Env) (connector.Format, error) {
	if settings.Kafka == nil {
		return nil, nil
	}
	text, write, err := f.Language.Derive(f.Record.Type)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written as %s: %w", f.Record.Name, f.Name(), err)
	}
	s := &sink{Format: f, write: write}
	if settings.Kafka.Registry == nil {
		env.Log.Info("writing bare records, whose readers need this schema", "sink", env.Name, "schema", text)
		return s, nil
	}
	c, err := connect(settings.Kafka.Registry, env)
	if err != nil {
		return nil, err
	}
	defer c.http.CloseIdleConnections()
	id, err := c.register(ctx, settings.Kafka.Topic+"-value", sr.Schema{Schema: text, Type: f.Language.Type})
	s.header = slices.Concat(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), f.Language.AfterID)
	return s, err
}

// NewEncoder returns the encoder of a sink's opened format, or nil if the sink takes JSON in this run.
func NewEncoder[T any](opened connector.Format) func([]byte, *T) ([]byte, error) {
	s, ok := opened.(*sink)
	if !ok {
		return nil
	}
	header, write := s.header, s.write
	return func(b []byte, row *T) ([]byte, error) { return write(append(b, header...), unsafe.Pointer(row)) }
}
