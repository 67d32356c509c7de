// Package avro reads and writes Apache Avro's binary encoding.
package avro

import (
	"errors"
	"fmt"
	"os"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/streamgen/streamgen/runtime/codec/model"
	"github.com/streamgen/streamgen/runtime/codec/registry"
	"github.com/streamgen/streamgen/runtime/config"
)

var language = &registry.Language{Name: "avro", Type: sr.TypeAvro, Derive: derive, Framed: compile, Bare: bare}

// Format returns the format of records that a struct describes.
func Format(r *model.Record) registry.Format { return registry.Format{Language: language, Record: r} }

func bare(settings *config.KafkaSource, into *model.Type) (model.Read, error) {
	if settings.Schema == nil {
		text, _, err := derive(into)
		if err != nil {
			return nil, err
		}
		return compile([]registry.Schema{{Text: text}}, into)
	}
	if settings.Schema.Message != "" {
		return nil, errors.New("kafka.schema.message is for Protobuf; remove it")
	}
	text, err := os.ReadFile(settings.Schema.Path)
	if err != nil {
		return nil, fmt.Errorf("kafka.schema must be the path of an .avsc file: %w", err)
	}
	read, err := compile([]registry.Schema{{Text: string(text)}}, into)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.Schema.Path, err)
	}
	return read, nil
}

func compile(schemas []registry.Schema, into *model.Type) (model.Read, error) {
	var cache avro.SchemaCache
	var root *avro.SchemaNode
	c := compiler{named: map[string]*avro.SchemaNode{}, records: map[pairing]*record{}}
	for _, s := range schemas {
		parsed, err := cache.Parse(s.Text, avro.WithLaxNames(nil)) // registries hold names that the specification forbids
		if err != nil {
			return nil, err
		}
		root = parsed.Root()
		c.declare(root)
	}
	return c.read(root, "", into), nil
}
