package protobuf

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	pr "google.golang.org/protobuf/reflect/protoreflect"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

var (
	errWide     = errors.New("a 32-bit number is longer than that")
	errNanos    = errors.New("its nanos are out of range")
	errDuration = errors.New("the duration is longer than 292 years")
)

func wireType(fd pr.FieldDescriptor) protowire.Type {
	switch fd.Kind() {
	case pr.BoolKind, pr.EnumKind, pr.Int32Kind, pr.Int64Kind, pr.Uint32Kind, pr.Uint64Kind, pr.Sint32Kind, pr.Sint64Kind:
		return protowire.VarintType
	case pr.Fixed32Kind, pr.Sfixed32Kind, pr.FloatKind:
		return protowire.Fixed32Type
	case pr.Fixed64Kind, pr.Sfixed64Kind, pr.DoubleKind:
		return protowire.Fixed64Type
	case pr.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.BytesType
}

func leaf(t *model.Type) *model.Type {
	if t.Kind == model.Pointer {
		return t.Elem
	}
	return t
}

// value reads one value of a field, after its tag.
func (k compiler) value(fd pr.FieldDescriptor, t *model.Type) model.Read {
	if t.Kind == model.Pointer {
		read := k.value(fd, t.Elem)
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			present := read(c, t.Add(c, p))
			if !present {
				*(*unsafe.Pointer)(p) = nil
			}
			return present
		}
	}
	switch fd.Kind() {
	case pr.BoolKind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetBool(t, p, c.Uvarint() != 0) }
	case pr.Int32Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return set32(c, t, p, int64(c.Uvarint())) }
	case pr.Sint32Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return set32(c, t, p, c.Varint()) }
	case pr.Int64Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, int64(c.Uvarint())) }
	case pr.Sint64Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, c.Varint()) }
	case pr.Uint32Kind, pr.Uint64Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetUint(t, p, c.Uvarint()) }
	case pr.Fixed32Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, int64(c.Fixed32())) }
	case pr.Sfixed32Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, int64(int32(c.Fixed32()))) }
	case pr.Fixed64Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetUint(t, p, c.Fixed64()) }
	case pr.Sfixed64Kind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, int64(c.Fixed64())) }
	case pr.FloatKind:
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			return c.SetFloat(t, p, float64(math.Float32frombits(c.Fixed32())), 32)
		}
	case pr.DoubleKind:
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			return c.SetFloat(t, p, math.Float64frombits(c.Fixed64()), 64)
		}
	case pr.StringKind:
		// Empty text is how proto3 leaves out a number or time that travels as text.
		parsed := t.Kind != model.String && t.Kind != model.Bytes
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			text := c.Take(c.Uvarint())
			return (len(text) > 0 || !parsed) && c.SetText(t, p, text)
		}
	case pr.BytesKind:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetBytes(t, p, c.Take(c.Uvarint())) }
	case pr.EnumKind:
		return enum(fd.Enum(), t)
	case pr.MessageKind:
		return k.nested(fd.Message(), t)
	case pr.GroupKind:
		return model.Refuse("a group", t)
	}
	return model.Refuse("a type from an import that cannot be found", t)
}

func set32(c *model.Cursor, t *model.Type, p unsafe.Pointer, n int64) bool {
	if n != int64(int32(n)) {
		return c.Fail(errWide)
	}
	return c.SetInt(t, p, n)
}

func enum(e pr.EnumDescriptor, t *model.Type) model.Read {
	if t.Kind != model.String && t.Kind != model.Text {
		return func(c *model.Cursor, p unsafe.Pointer) bool { return set32(c, t, p, int64(c.Uvarint())) }
	}
	names := map[int64][]byte{}
	for i := e.Values().Len() - 1; i >= 0; i-- { // the first of aliases wins
		names[int64(e.Values().Get(i).Number())] = []byte(e.Values().Get(i).Name())
	}
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		n := int64(c.Uvarint())
		if name, ok := names[n]; ok {
			return c.SetText(t, p, name)
		}
		return c.Fail(fmt.Errorf("%s has no name for %d; an int32 field takes any number", e.FullName(), n))
	}
}

// nested reads a message into a struct or, if it is a well-known one, into the value that it stands for.
func (k compiler) nested(m pr.MessageDescriptor, t *model.Type) model.Read {
	switch name := m.FullName(); {
	case t.Kind == model.Struct:
		return delimited(k.message(m, t).read)
	case name == "google.protobuf.Timestamp":
		return delimited(func(c *model.Cursor, p unsafe.Pointer) bool {
			_, seconds, nanos := knownFields(c, 2)
			if nanos < 0 || nanos >= 1e9 {
				return c.Fail(errNanos)
			}
			return c.SetTime(t, p, time.Unix(seconds, nanos).UTC())
		})
	case name == "google.protobuf.Duration" && t.Name == "time.Duration":
		return delimited(func(c *model.Cursor, p unsafe.Pointer) bool {
			const most = math.MaxInt64 / int64(time.Second)
			_, seconds, nanos := knownFields(c, 2)
			if seconds <= -most || seconds >= most || nanos <= -1e9 || nanos >= 1e9 {
				return c.Fail(errDuration)
			}
			return c.SetInt(t, p, seconds*1e9+nanos)
		})
	case name == "confluent.type.Decimal":
		return delimited(func(c *model.Cursor, p unsafe.Pointer) bool {
			digits, _, scale := knownFields(c, 3)
			return c.SetDecimal(t, p, digits, int(scale))
		})
	case m.ParentFile() != nil && m.ParentFile().Path() == "google/protobuf/wrappers.proto":
		return k.parts(m, model.Field{Name: "value", Type: t})
	default:
		return model.Refuse("the message "+string(name), t)
	}
}

// knownFields reads the fields of a well-known message: the first, as bytes or a varint, and one more varint.
func knownFields(c *model.Cursor, otherNumber uint64) (bytes []byte, first, other int64) {
	for c.Pos < c.End {
		switch tag := c.Uvarint(); tag {
		case 1<<3 | uint64(protowire.BytesType):
			bytes = c.Take(c.Uvarint())
		case 1 << 3:
			first = int64(c.Uvarint())
		case otherNumber << 3:
			other = int64(c.Uvarint())
		default:
			skip(c, tag)
		}
	}
	return bytes, first, other
}

// zeroOf returns what stores the value that a field's absence stands for, or nil if that is Go's zero value.
func zeroOf(fd pr.FieldDescriptor, t *model.Type, read model.Read) model.Read {
	if fd.IsList() || fd.IsMap() || t.Kind == model.Slice || fd.Message() != nil {
		return nil
	}
	if fd.HasDefault() {
		return declaredDefault(fd, t)
	}
	wire := wireType(fd)
	number := t.Kind == model.Int || t.Kind == model.Uint || t.Kind == model.Float || t.Kind == model.Decimal
	switch kind := fd.Kind(); {
	case kind == pr.BoolKind && t.Kind == model.Bool, kind != pr.BoolKind && wire != protowire.BytesType && number,
		wire == protowire.BytesType && (t.Kind == model.String || t.Kind == model.Bytes):
		return nil
	}
	zeros := make([]byte, 8)
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		data, pos, end := c.Data, c.Pos, c.End
		c.Data, c.Pos, c.End = zeros, 0, len(zeros)
		present := read(c, p)
		c.Data, c.Pos, c.End = data, pos, end
		return present
	}
}

// declaredDefault stores the default that a proto2 field names.
func declaredDefault(fd pr.FieldDescriptor, t *model.Type) model.Read {
	f := &model.Field{Type: t, Default: fd.Default().String()}
	if kind := leaf(t).Kind; fd.Kind() == pr.EnumKind && (kind == model.String || kind == model.Text) {
		f.Default = string(fd.DefaultEnumValue().Name())
	} else if fd.Kind() == pr.BytesKind {
		f.Default = string(fd.Default().Bytes())
	}
	return f.Absent
}
