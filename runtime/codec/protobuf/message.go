package protobuf

import (
	"errors"
	"slices"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

// lowNumbers is how many field numbers are looked up in a table rather than a map.
const lowNumbers = 256

var errTag = errors.New("it is not Protobuf: a field's number or wire type is impossible")

// A compiler turns a writer's messages into Reads.
type compiler map[pairing]*message

type pairing struct {
	schema protoreflect.MessageDescriptor
	into   *model.Type
}

type message struct {
	plain   [0x80]shortcut // by a tag of one byte
	low     []*field
	high    map[uint64]*field
	always  uint64   // the watched bits of fields whose absence means zero
	tracked []*field // those whose absence needs something done
}

type field struct {
	model.Field
	wire         protowire.Type
	read, packed model.Read
	absent       model.Read // nil unless it is tracked
	index        int        // in tracked
}

func (k compiler) message(m protoreflect.MessageDescriptor, t *model.Type) *message {
	if known := k[pairing{m, t}]; known != nil {
		return known
	}
	plan := &message{high: map[uint64]*field{}}
	k[pairing{m, t}] = plan
	fields := m.Fields()
	names := make([][]string, fields.Len())
	for i := range names {
		names[i] = []string{string(fields.Get(i).Name()), fields.Get(i).JSONName()}
	}
	for i := range t.Fields {
		if fd := fields.ByNumber(protowire.Number(t.Fields[i].Number)); fd != nil {
			names[fd.Index()] = nil
		}
	}
	byName := t.Match(names, func(f *model.Field) bool { return f.Number != 0 })
	for i := range t.Fields {
		f := &t.Fields[i]
		fd := fields.ByNumber(protowire.Number(f.Number))
		if at := slices.Index(byName, f); at >= 0 {
			fd = fields.Get(at)
		}
		if fd != nil {
			k.add(plan, fd, f)
		} else if f.Required || f.Default != "" {
			plan.track(&field{Field: *f}, f.Absent)
		}
	}
	return plan
}

func (m *message) track(f *field, absent model.Read) {
	f.absent, f.index = absent, len(m.tracked)
	m.tracked = append(m.tracked, f)
}

func (k compiler) add(m *message, fd protoreflect.FieldDescriptor, into *model.Field) {
	f := &field{Field: *into, wire: wireType(fd)}
	t := f.Type
	switch {
	case fd.IsMap():
		f.read = k.entry(fd, t)
	case t.Kind == model.Slice:
		item := k.value(fd, t.Elem)
		f.read = func(c *model.Cursor, p unsafe.Pointer) bool { return item(c, t.Add(c, p)) }
		if f.wire != protowire.BytesType {
			f.packed = delimited(func(c *model.Cursor, p unsafe.Pointer) bool {
				for c.Pos < c.End {
					f.read(c, p)
				}
				return true
			})
		}
	case fd.IsList():
		f.read = model.Refuse("a repeated field", t)
		f.packed = f.read
	default:
		f.read = k.value(fd, t)
	}

	switch zero := zeroOf(fd, t, f.read); {
	case fd.HasPresence() && !fd.HasDefault():
		if f.Required {
			m.track(f, func(c *model.Cursor, _ unsafe.Pointer) bool { return f.Null(c) })
		}
	case zero == nil:
		m.always |= f.Seen
	default:
		m.track(f, func(c *model.Cursor, p unsafe.Pointer) bool {
			// A message may come in parts, and an earlier one may have had the field.
			if !t.IsZero(p) || zero(c, p) {
				c.Seen |= f.Seen
				return true
			}
			return f.Null(c)
		})
	}
	if tag := protowire.EncodeTag(fd.Number(), f.wire); tag < 0x80 && f.absent == nil && !fd.IsList() && plains[fd.Kind()] == t.Plain() {
		m.plain[tag] = shortcut{t.Plain(), uint32(f.Offset), f.Seen}
	}
	if n := int(fd.Number()); n < lowNumbers {
		m.low = append(m.low, make([]*field, max(0, n+1-len(m.low)))...)
		m.low[n] = f
	} else {
		m.high[uint64(n)] = f
	}
}

// read decodes fields up to the cursor's end.
func (m *message) read(c *model.Cursor, p unsafe.Pointer) bool {
	var got []byte
	if len(m.tracked) > 0 {
		got = append(c.Scratch(len(m.tracked)), make([]byte, len(m.tracked))...)
	}
	for c.Pos < c.End {
		tag := uint64(c.Data[c.Pos])
		if tag < 0x80 && m.plain[tag].how != model.NotPlain {
			next, seen := m.readPlain(c.Data[:c.End], c.Pos, p)
			if c.Pos, c.Seen = next, c.Seen|seen; next == c.End {
				break
			}
			tag = uint64(c.Data[next])
		}
		if tag < 0x80 {
			c.Pos++
		} else {
			tag = c.Uvarint()
		}
		var f *field
		if tag>>3 < uint64(len(m.low)) {
			f = m.low[tag>>3]
		} else if tag>>3 >= lowNumbers {
			f = m.high[tag>>3]
		}
		if f == nil {
			skip(c, tag)
			continue
		}
		read := f.read
		if wire := protowire.Type(tag & 7); wire != f.wire {
			if read = f.packed; read == nil || wire != protowire.BytesType {
				read = wrongWire
			}
		}
		if read(c, unsafe.Add(p, f.Offset)) {
			if c.Seen |= f.Seen; f.absent != nil {
				got[f.index] = 1
			}
		} else if c.Err != nil {
			return c.Blame(f.Name)
		}
	}
	if c.Err != nil {
		return false
	}
	for i, f := range m.tracked {
		if got[i] == 0 && !f.absent(c, unsafe.Add(p, f.Offset)) {
			return c.Blame(f.Name)
		}
	}
	c.Seen |= m.always
	return true
}

func wrongWire(c *model.Cursor, _ unsafe.Pointer) bool {
	return c.Fail(errors.New("its wire type is not the one that the schema gives it"))
}

func skip(c *model.Cursor, tag uint64) {
	if tag>>3 == 0 || tag>>3 > uint64(protowire.MaxValidNumber) {
		c.Fail(errTag)
		return
	}
	switch protowire.Type(tag & 7) {
	case protowire.VarintType:
		c.Uvarint()
	case protowire.Fixed32Type:
		c.Take(4)
	case protowire.Fixed64Type:
		c.Take(8)
	case protowire.BytesType:
		c.Take(c.Uvarint())
	case protowire.StartGroupType:
		for c.Enter(); c.Err == nil; {
			inner := c.Uvarint()
			if inner == tag+1 { // the group's end
				break
			}
			skip(c, inner)
		}
		c.Leave()
	default:
		c.Fail(errTag)
	}
}

// delimited runs read on the bytes that a length covers.
func delimited(read model.Read) model.Read {
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		size := len(c.Take(c.Uvarint()))
		if c.Err != nil || !c.Enter() {
			return false
		}
		outer := c.End
		c.Pos, c.End = c.Pos-size, c.Pos
		present := read(c, p)
		if c.End = outer; !c.Leave() {
			return c.Fail(c.Err)
		}
		return present
	}
}

// parts reads a message that is not a struct's, with each field going where the given ones say.
func (k compiler) parts(m protoreflect.MessageDescriptor, fields ...model.Field) model.Read {
	for i := range fields {
		fields[i].Number = i + 1
	}
	return delimited(k.message(m, &model.Type{Kind: model.Struct, Fields: fields}).read)
}

func (k compiler) entry(fd protoreflect.FieldDescriptor, t *model.Type) model.Read {
	if t.Kind != model.Map {
		return model.Refuse("a map", t)
	}
	read := k.parts(fd.Message(), model.Field{Name: "key", Type: t.Key}, model.Field{Name: "value", Type: t.Elem, Offset: t.ElemOffset})
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		entry := t.Add(c, p)
		ok := read(c, entry)
		t.Put(p, entry)
		return ok
	}
}
