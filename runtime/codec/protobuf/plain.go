package protobuf

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

type shortcut struct {
	how    model.Plain
	offset uint32
	seen   uint64
}

var plains = map[protoreflect.Kind]model.Plain{
	protoreflect.BoolKind: model.PlainBool, protoreflect.Int64Kind: model.PlainInt,
	protoreflect.DoubleKind: model.PlainFloat, protoreflect.StringKind: model.PlainString,
}

// readPlain reads fields for as long as they have shortcuts, and returns the position of the first that has none.
func (m *message) readPlain(data []byte, pos int, p unsafe.Pointer) (_ int, seen uint64) {
	for uint(pos+1) < uint(len(data)) && data[pos] < 0x80 {
		s, first := &m.plain[data[pos]], data[pos+1]
		switch at := unsafe.Add(p, s.offset); {
		case s.how == model.PlainString && first < 0x80 && model.StoreASCII(at, data, pos+2, int(first)):
			pos += 2 + int(first)
		case s.how == model.PlainFloat && model.StoreFinite(at, data, pos+1):
			pos += 9
		case s.how == model.PlainBool && first < 0x80:
			*(*bool)(at), pos = first != 0, pos+2
		case s.how == model.PlainInt:
			n, next := model.ShortVarint(data, pos+1)
			if next == 0 {
				return pos, seen
			}
			*(*uint64)(at), pos = n, next
		default:
			return pos, seen
		}
		seen |= s.seen
	}
	return pos, seen
}

// A member is a field that is written.
type member struct {
	plain  model.Plain
	tag    byte
	offset uintptr
	write  model.Write
	name   string
}

type members []member

func newMember(f model.Field, number int, write model.Write) member {
	m := member{offset: f.Offset, write: write, name: f.Name}
	if how := f.Type.Plain(); how == model.PlainNil {
		m.plain = how
	} else if how != model.NotPlain && number < 16 && f.Type.Encoding == "" {
		m.plain, m.tag = how, byte(number<<3)|byte(scalarForm(f.Type).wire)
	}
	return m
}

func (all members) write(b []byte, p unsafe.Pointer) (_ []byte, err error) {
	for i := range all {
		m := &all[i]
		at := unsafe.Add(p, m.offset)
		switch m.plain {
		case model.PlainBool:
			if *(*bool)(at) {
				b = append(b, m.tag, 1)
			}
			continue
		case model.PlainInt:
			if n := *(*uint64)(at); n != 0 {
				b = binary.AppendUvarint(append(b, m.tag), n)
			}
			continue
		case model.PlainFloat:
			if bits := *(*uint64)(at); bits != 0 {
				b = binary.LittleEndian.AppendUint64(append(b, m.tag), bits)
			}
			continue
		case model.PlainNil:
			if model.Deref(at) == nil {
				continue
			}
		case model.PlainString:
			if s, ok := model.ShortASCII(at); ok {
				if s != "" {
					b = append(append(b, m.tag, byte(len(s))), s...)
				}
				continue
			}
		}
		if b, err = m.write(b, at); err != nil {
			return b, fmt.Errorf("field %s: %w", m.name, err)
		}
	}
	return b, nil
}
