// Package protobuf reads and writes the binary encoding of Protocol Buffers.
package protobuf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/bufbuild/protocompile/options"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/streamgen/streamgen/runtime/codec/model"
	"github.com/streamgen/streamgen/runtime/codec/registry"
	"github.com/streamgen/streamgen/runtime/config"
)

// A lone zero stands for the message indexes of a file's first message.
var language = &registry.Language{Name: "protobuf", Type: sr.TypeProtobuf, Derive: derive, Framed: framed, Bare: bare, AfterID: []byte{0}}

// Format returns the format of records that a struct describes.
func Format(r *model.Record) registry.Format { return registry.Format{Language: language, Record: r} }

// Registries take these files as known, so no schema refers to them.
var wellKnown = []protoreflect.FileDescriptor{
	timestamppb.File_google_protobuf_timestamp_proto, durationpb.File_google_protobuf_duration_proto, wrapperspb.File_google_protobuf_wrappers_proto,
}

const (
	decimalPath = "confluent/type/decimal.proto"
	decimalFile = `syntax = "proto3"; package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`
)

// A linker parses files. An import that it cannot find matters only to the fields that need it.
type linker struct {
	files protoregistry.Files
	find  func(name string) (text string, ok bool)
	begun map[string]bool
}

func link(root registry.Schema, find func(name string) (string, bool)) (protoreflect.FileDescriptor, error) {
	l := &linker{find: find, begun: map[string]bool{}}
	for _, file := range wellKnown {
		if err := l.files.RegisterFile(file); err != nil {
			return nil, err
		}
		l.begun[file.Path()] = true
	}
	return l.add(root.Name, root.Text)
}

func (l *linker) add(name, text string) (protoreflect.FileDescriptor, error) {
	l.begun[name] = true
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, strings.NewReader(text), handler)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.ResultFromAST(tree, false, handler) // its checks refuse a map that is spelt out as its entries
	if err != nil {
		return nil, err
	}
	if _, err := options.InterpretUnlinkedOptions(parsed); err != nil {
		return nil, err
	}
	for _, name := range parsed.FileDescriptorProto().GetDependency() {
		text, ok := l.find(name)
		if name == decimalPath {
			text, ok = decimalFile, true
		}
		if ok && !l.begun[name] {
			if _, err := l.add(name, text); err != nil {
				return nil, err
			}
		}
	}
	file, err := protodesc.FileOptions{AllowUnresolvable: true}.New(parsed.FileDescriptorProto(), &l.files)
	if err != nil {
		return nil, err
	}
	return file, l.files.RegisterFile(file)
}

var errIndexes = errors.New("its message indexes name no message of its schema")

// A choice is a message that a record's indexes can name.
type choice struct {
	read   model.Read
	nested []choice
}

func framed(schemas []registry.Schema, into *model.Type) (model.Read, error) {
	file, err := link(schemas[len(schemas)-1], func(name string) (string, bool) {
		i := slices.IndexFunc(schemas, func(s registry.Schema) bool { return s.Name == name })
		return schemas[max(i, 0)].Text, i >= 0
	})
	if err != nil {
		return nil, err
	}
	if file.Messages().Len() == 0 {
		return nil, errors.New("it has no message")
	}
	k := compiler{}
	first, all := k.message(file.Messages().Get(0), into), k.choices(file.Messages(), into)
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		if c.Pos < c.End && c.Data[c.Pos] == 0 { // short for the first message
			// A flat record usually ends within the shortcuts, which spares it the general loop.
			next, seen := first.readPlain(c.Data, c.Pos+1, p)
			if c.Pos, c.Seen = next, c.Seen|seen; next < c.End || len(first.tracked) > 0 {
				return first.read(c, p)
			}
			c.Seen |= first.always
			return true
		}
		n := c.Varint()
		if n <= 0 || c.Err != nil {
			return c.Fail(errIndexes)
		}
		chosen := &choice{nested: all}
		for range n {
			i := uint64(c.Varint())
			if i >= uint64(len(chosen.nested)) || c.Err != nil {
				return c.Fail(errIndexes)
			}
			chosen = &chosen.nested[i]
		}
		return chosen.read(c, p)
	}, nil
}

func (k compiler) choices(messages protoreflect.MessageDescriptors, into *model.Type) (all []choice) {
	for i := range messages.Len() {
		if m := messages.Get(i); m.IsMapEntry() { // it takes an index, as in the writer's descriptor
			all = append(all, choice{read: func(c *model.Cursor, _ unsafe.Pointer) bool { return c.Fail(errIndexes) }})
		} else {
			all = append(all, choice{k.message(m, into).read, k.choices(m.Messages(), into)})
		}
	}
	return all
}

func bare(settings *config.KafkaSource, into *model.Type) (model.Read, error) {
	if settings.Schema == nil {
		return byTags(into)
	}
	path, name := settings.Schema.Path, settings.Schema.Message
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("kafka.schema must be the path of a .proto file: %w", err)
	}
	file, err := link(registry.Schema{Name: path, Text: string(text)}, func(name string) (string, bool) {
		text, err := os.ReadFile(filepath.Join(filepath.Dir(path), name))
		return string(text), err == nil
	})
	if err != nil {
		return nil, err
	}
	messages := file.Messages()
	if name == "" && messages.Len() == 1 {
		return compiler{}.message(messages.Get(0), into).read, nil
	} else if name == "" {
		name = into.Name
	}
	var found protoreflect.MessageDescriptor
	for part := range strings.SplitSeq(strings.TrimPrefix(name, string(file.Package())+"."), ".") {
		if found = messages.ByName(protoreflect.Name(part)); found == nil {
			return nil, fmt.Errorf("%s has no message %s; name the records' message in kafka.schema.message", path, name)
		}
		messages = found.Messages()
	}
	return compiler{}.message(found, into).read, nil
}

// byTags reads by the struct's own schema. Guessing at numbers would read one field as another, so each needs its tag.
func byTags(into *model.Type) (_ model.Read, err error) {
	into.Walk(func(t *model.Type) {
		if i := slices.IndexFunc(t.Fields, func(f model.Field) bool { return f.Number == 0 }); i >= 0 && err == nil {
			err = fmt.Errorf(`bare records hold only numbers, and field %s of %s has none; tag it as in protobuf:"1", or set kafka.schema or kafka.registry`, t.Fields[i].Name, t.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	file, _, _, err := ownSchema(into)
	if err != nil {
		return nil, err
	}
	return compiler{}.message(file.Messages().Get(0), into).read, nil
}
