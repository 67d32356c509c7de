package avro

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
	"time"
	"unsafe"

	"github.com/twmb/avro"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

type object = map[string]any

// A form is how a type is written. Every field has its zero as a default, so that adding or removing one is a compatible change.
type form struct {
	schema, zero any
	write        model.Write
}

// A deriver holds the records that have been declared.
type deriver map[*model.Type]*form

func derive(t *model.Type) (string, model.Write, error) {
	f := deriver{}.form(t)
	text, err := json.Marshal(f.schema)
	if err == nil {
		_, err = avro.Parse(string(text)) // two names may have become one
	}
	return string(text), f.write, err
}

func (d deriver) form(t *model.Type) form {
	switch t.Kind {
	case model.Struct:
		return d.record(t)
	case model.Pointer:
		elem := d.form(t.Elem)
		return form{[]any{"null", elem.schema}, nil, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			if p = model.Deref(p); p == nil {
				return append(b, 0), nil
			}
			return elem.write(append(b, 2), p)
		}}
	case model.Slice:
		elem := d.form(t.Elem)
		return form{object{"type": "array", "items": elem.schema}, []any{}, func(b []byte, p unsafe.Pointer) (_ []byte, err error) {
			b = beginBlock(b, model.Len(p))
			for i := 0; i < model.Len(p) && err == nil; i++ {
				b, err = elem.write(b, t.Index(p, i))
			}
			return append(b, 0), err
		}}
	case model.Map:
		key, elem := text(t.Key), d.form(t.Elem)
		return form{object{"type": "map", "values": elem.schema}, object{}, func(b []byte, p unsafe.Pointer) (_ []byte, err error) {
			entries := t.Entries(p)
			b = beginBlock(b, len(entries))
			for i := 0; i < len(entries) && err == nil; i++ {
				if b, err = key(b, entries[i]); err == nil {
					b, err = elem.write(b, unsafe.Add(entries[i], t.ElemOffset))
				}
			}
			return append(b, 0), err
		}}
	}
	return scalarForm(t)
}

func beginBlock(b []byte, items int) []byte {
	if items == 0 {
		return b
	}
	return binary.AppendVarint(b, int64(items))
}

func (d deriver) record(t *model.Type) form {
	if declared := d[t]; declared != nil {
		return *declared
	}
	writes, zero, fields := make(members, len(t.Fields)), object{}, []any{}
	name := model.Identifier(t.Name)
	d[t] = &form{name, zero, writes.write}
	for i, f := range t.Fields {
		of, name := d.form(f.Type), model.Identifier(f.Name)
		field := object{"name": name, "type": of.schema, "default": of.zero}
		if len(f.Aliases) > 0 {
			field["aliases"] = f.Aliases
		}
		writes[i], zero[name], fields = member{f.Type.Plain(), f.Offset, of.write, f.Name}, of.zero, append(fields, field)
	}
	return form{object{"type": "record", "name": name, "fields": fields}, zero, d[t].write}
}

type member struct {
	plain  model.Plain
	offset uintptr
	write  model.Write
	name   string
}

type members []member

func (all members) write(b []byte, p unsafe.Pointer) (_ []byte, err error) {
	for i := range all {
		m := &all[i]
		at := unsafe.Add(p, m.offset)
		switch m.plain {
		case model.PlainInt:
			b = binary.AppendVarint(b, *(*int64)(at))
			continue
		case model.PlainFloat:
			b = binary.LittleEndian.AppendUint64(b, *(*uint64)(at))
			continue
		case model.PlainNil:
			if model.Deref(at) == nil {
				b = append(b, 0) // the null branch, or no items
				continue
			}
		case model.PlainString:
			if s, ok := model.ShortASCII(at); ok {
				b = append(append(b, byte(2*len(s))), s...)
				continue
			}
		}
		if b, err = m.write(b, at); err != nil {
			return b, fmt.Errorf("field %s: %w", m.name, err)
		}
	}
	return b, nil
}

// epoch returns the schema of a count of units since 1970. Avro has no type for seconds.
func epoch(unit time.Duration) any {
	for name, its := range units {
		if its == unit {
			return object{"type": "long", "logicalType": "timestamp-" + name}
		}
	}
	return "long"
}

func scalarForm(t *model.Type) form {
	switch {
	case t.Kind == model.Bool:
		return form{"boolean", false, func(b []byte, p unsafe.Pointer) ([]byte, error) { return append(b, *(*byte)(p)), nil }}
	case t.Kind == model.Int || t.Kind == model.Uint:
		schema := epoch(t.Unit)
		if t.Size < 4 || t.Size == 4 && t.Kind == model.Int {
			schema = "int"
		}
		return form{schema, 0, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			n := int64(t.Bits(p))
			if n < 0 && t.Kind == model.Uint {
				return b, fmt.Errorf("%d does not fit Avro's long", uint64(n))
			}
			return binary.AppendVarint(b, n), nil
		}}
	case t.Kind == model.Float && t.Size == 4:
		return form{"float", 0, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			return binary.LittleEndian.AppendUint32(b, *(*uint32)(p)), nil
		}}
	case t.Kind == model.Float:
		return form{"double", 0, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(b, *(*uint64)(p)), nil
		}}
	case t.Kind == model.Decimal:
		return form{object{"type": "bytes", "logicalType": "decimal", "precision": 19, "scale": t.Scale}, "\x00", writeDecimal}
	case t.Kind == model.Time && t.Layout == "":
		unit := cmp.Or(t.Unit, time.Microsecond)
		return form{epoch(unit), 0, func(b []byte, p unsafe.Pointer) ([]byte, error) {
			n, err := model.Epoch(p, unit)
			return binary.AppendVarint(b, n), err
		}}
	case t.Kind == model.Bytes:
		return form{"bytes", "", text(t)}
	}
	return form{"string", "", text(t)}
}

func writeDecimal(b []byte, p unsafe.Pointer) ([]byte, error) {
	n := *(*int64)(p)
	size := bits.Len64(uint64(n^n>>63))/8 + 1
	b = append(b, byte(2*size))
	for i := size - 1; i >= 0; i-- {
		b = append(b, byte(n>>(8*i)))
	}
	return b, nil
}

func text(t *model.Type) model.Write {
	if t.Kind == model.String || t.Kind == model.Bytes {
		return func(b []byte, p unsafe.Pointer) ([]byte, error) {
			s, err := t.Content(p)
			return append(binary.AppendVarint(b, int64(len(s))), s...), err
		}
	}
	return func(b []byte, p unsafe.Pointer) ([]byte, error) {
		start := len(b) + 1
		b, err := t.AppendText(append(b, 0), p)
		return model.Prefix(b, start, 2*uint64(len(b)-start)), err
	}
}
