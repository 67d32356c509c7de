package protobuf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/streamgen/streamgen/runtime/codec/model"
	"github.com/streamgen/streamgen/runtime/codec/registry"
)

var errNil = errors.New("a repeated field or a map cannot hold nil")

// A form is how one value is written.
type form struct {
	name    string
	wire    protowire.Type
	write   model.Write
	message bool
	// sized is set if the length of what write appends has to be put before it.
	sized bool
}

type deriver struct {
	forms    map[*model.Type]form
	messages []string
	imports  []string
	err      error
}

func derive(t *model.Type) (string, model.Write, error) {
	file, text, write, err := ownSchema(t)
	if err != nil {
		return "", nil, err
	}
	// No bytes at all would be a tombstone. Readers skip a field whose number the schema does not have.
	unused := protowire.MaxValidNumber
	for file.Messages().Get(0).Fields().ByNumber(unused) != nil {
		unused--
	}
	filler := append(protowire.AppendTag(nil, unused, protowire.VarintType), 0)
	return text, func(b []byte, p unsafe.Pointer) ([]byte, error) {
		out, err := write(b, p)
		if len(out) == len(b) {
			out = append(out, filler...)
		}
		return out, err
	}, nil
}

// ownSchema returns a proto3 file whose first message is the struct.
func ownSchema(t *model.Type) (protoreflect.FileDescriptor, string, model.Write, error) {
	d := &deriver{forms: map[*model.Type]form{}}
	write := d.fields(t)
	if d.err != nil {
		return nil, "", nil, d.err
	}
	slices.Sort(d.imports)
	text := "syntax = \"proto3\";\n" + strings.Join(slices.Compact(d.imports), "") + strings.Join(d.messages, "")
	file, err := link(registry.Schema{Name: t.Name, Text: text}, func(string) (string, bool) { return "", false })
	return file, text, write, err
}

// known returns the name of a well-known message, after importing its file.
func (d *deriver) known(name string) (string, bool) {
	for _, file := range wellKnown {
		if short, ok := strings.CutPrefix(name, "google.protobuf."); ok && file.Messages().ByName(protoreflect.Name(short)) != nil {
			d.imports = append(d.imports, fmt.Sprintf("import %q;\n", file.Path()))
			return name, true
		}
	}
	return model.Identifier(name), false
}

// fields declares a struct's message, and returns what writes its fields.
func (d *deriver) fields(t *model.Type) model.Write {
	all := make(members, len(t.Fields))
	name, known := d.known(t.Name)
	d.forms[t] = form{name: name, wire: protowire.BytesType, write: all.write, message: true, sized: true}
	at, text := len(d.messages), "\nmessage "+name+" {\n"
	d.messages = append(d.messages, "")
	for i, f := range t.Fields {
		if (f.Number == 0) != (t.Fields[0].Number == 0) {
			d.err = fmt.Errorf("only some fields of %s have a protobuf tag; number them all", t.Name)
		}
		number := cmp.Or(f.Number, i+1)
		declared, write := d.field(protowire.Number(number), f.Type)
		all[i] = newMember(f, number, write)
		text += fmt.Sprintf("  %s %s = %d;\n", declared, model.Identifier(f.Name), number)
	}
	if !known {
		d.messages[at] = text + "}\n"
	}
	return all.write
}

func (d *deriver) field(number protowire.Number, t *model.Type) (string, model.Write) {
	switch t.Kind {
	case model.Pointer:
		elem := d.form(t.Elem)
		write, name := elem.tagged(number), elem.name
		if !elem.message {
			name = "optional " + name
		}
		return name, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			if p = model.Deref(p); p == nil {
				return b, nil
			}
			return write(b, p)
		}
	case model.Slice:
		elem := d.form(t.Elem)
		return "repeated " + elem.name, repeated(number, t, elem)
	case model.Map:
		key, elem := d.form(t.Key), d.form(t.Elem)
		writeKey, writeElem := key.tagged(1), elem.tagged(2)
		entry := form{wire: protowire.BytesType, sized: true, write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
			b, err := writeKey(b, p)
			if err != nil {
				return b, err
			}
			return writeElem(b, unsafe.Add(p, t.ElemOffset))
		}}.tagged(number)
		return fmt.Sprintf("map<%s, %s>", key.name, elem.name), func(b []byte, p unsafe.Pointer) (_ []byte, err error) {
			for entries := t.Entries(p); len(entries) > 0 && err == nil; entries = entries[1:] {
				b, err = entry(b, entries[0])
			}
			return b, err
		}
	}
	f := d.form(t)
	if f.sized { // a message, or text that is seldom empty
		return f.name, f.tagged(number)
	}
	tag := protowire.EncodeTag(number, f.wire)
	return f.name, func(b []byte, p unsafe.Pointer) ([]byte, error) {
		tagged := binary.AppendUvarint(b, tag)
		out, err := f.write(tagged, p)
		if err != nil || slices.ContainsFunc(out[len(tagged):], func(x byte) bool { return x != 0 }) {
			return out, err
		}
		return out[:len(b)], nil // proto3 leaves a zero out
	}
}

func (f form) tagged(number protowire.Number) model.Write {
	tag, write := protowire.EncodeTag(number, f.wire), f.write
	if !f.sized {
		return func(b []byte, p unsafe.Pointer) ([]byte, error) { return write(binary.AppendUvarint(b, tag), p) }
	}
	return func(b []byte, p unsafe.Pointer) ([]byte, error) {
		b = append(binary.AppendUvarint(b, tag), 0)
		out, err := write(b, p)
		return model.Prefix(out, len(b), uint64(len(out)-len(b))), err
	}
}

func repeated(number protowire.Number, t *model.Type, elem form) model.Write {
	item := elem.write
	if elem.wire == protowire.BytesType {
		item = elem.tagged(number)
	}
	items := func(b []byte, p unsafe.Pointer) (_ []byte, err error) {
		for i := 0; i < model.Len(p) && err == nil; i++ {
			b, err = item(b, t.Index(p, i))
		}
		return b, err
	}
	if elem.wire == protowire.BytesType {
		return items
	} else if t.Elem.Kind == model.Int && t.Elem.Encoding == "" { // the commonest, with no call for each
		items = func(b []byte, p unsafe.Pointer) ([]byte, error) {
			for i := range model.Len(p) {
				b = binary.AppendUvarint(b, t.Elem.Bits(t.Index(p, i)))
			}
			return b, nil
		}
	}
	packed := form{wire: protowire.BytesType, sized: true, write: items}.tagged(number)
	return func(b []byte, p unsafe.Pointer) ([]byte, error) {
		if model.Len(p) == 0 {
			return b, nil
		}
		return packed(b, p)
	}
}

func (d *deriver) form(t *model.Type) form {
	switch {
	case t.Kind == model.Struct:
		if _, ok := d.forms[t]; !ok {
			d.fields(t)
		}
		return d.forms[t]
	case t.Kind == model.Pointer:
		f := d.form(t.Elem)
		write := f.write
		f.write = func(b []byte, p unsafe.Pointer) ([]byte, error) {
			if p = model.Deref(p); p == nil {
				return b, errNil
			}
			return write(b, p)
		}
		return f
	case t.Kind == model.Time && t.Layout == "" && t.Unit == 0:
		name, _ := d.known("google.protobuf.Timestamp")
		return form{name: name, wire: protowire.BytesType, write: writeTimestamp, message: true, sized: true}
	}
	return scalarForm(t)
}

func writeTimestamp(b []byte, p unsafe.Pointer) ([]byte, error) {
	at := (*time.Time)(p)
	b = binary.AppendUvarint(append(b, 1<<3), uint64(at.Unix()))
	if at.Nanosecond() != 0 {
		b = binary.AppendUvarint(append(b, 2<<3), uint64(at.Nanosecond()))
	}
	return b, nil
}
