package protobuf

import (
	"encoding/binary"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

func scalarForm(t *model.Type) form {
	size, sign := "32", "u"
	if t.Size == 8 {
		size = "64"
	}
	if t.Kind == model.Int {
		sign = ""
	}
	integer := t.Kind == model.Int || t.Kind == model.Uint
	varint := func(b []byte, p unsafe.Pointer) ([]byte, error) { return binary.AppendUvarint(b, t.Bits(p)), nil }
	switch {
	case t.Kind == model.Bool:
		return form{name: "bool", write: varint}
	case t.Kind == model.Float:
		return fixed(map[string]string{"32": "float", "64": "double"}[size], t)
	case t.Kind == model.Int && t.Encoding == "fixed":
		return fixed("sfixed"+size, t)
	case t.Kind == model.Uint && t.Encoding == "fixed":
		return fixed("fixed"+size, t)
	case t.Kind == model.Int && t.Encoding == "zigzag":
		return form{name: "sint" + size, write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
			return binary.AppendVarint(b, int64(t.Bits(p))), nil
		}}
	case integer:
		return form{name: sign + "int" + size, write: varint}
	case t.Kind == model.Time && t.Unit != 0:
		return form{name: "int64", write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
			n, err := model.Epoch(p, t.Unit)
			return binary.AppendUvarint(b, uint64(n)), err
		}}
	case t.Kind == model.String || t.Kind == model.Bytes:
		name := map[model.Kind]string{model.String: "string", model.Bytes: "bytes"}[t.Kind]
		return form{name: name, wire: protowire.BytesType, write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
			s, err := t.Content(p)
			return append(binary.AppendUvarint(b, uint64(len(s))), s...), err
		}}
	}
	return form{name: "string", wire: protowire.BytesType, sized: true, write: t.AppendText}
}

func fixed(name string, t *model.Type) form {
	if t.Size == 8 {
		return form{name: name, wire: protowire.Fixed64Type, write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(b, *(*uint64)(p)), nil
		}}
	}
	return form{name: name, wire: protowire.Fixed32Type, write: func(b []byte, p unsafe.Pointer) ([]byte, error) {
		return binary.LittleEndian.AppendUint32(b, uint32(t.Bits(p))), nil
	}}
}
