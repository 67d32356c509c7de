package avro

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unsafe"

	"github.com/twmb/avro"

	"github.com/streamgen/streamgen/runtime/codec/model"
)

var (
	errBoolean = errors.New("a boolean is neither 0 nor 1")
	errIndex   = errors.New("it names a branch of a union, or a symbol of an enum, that its schema lacks")
	errInt     = errors.New("an int is longer than 32 bits")
)

var units = map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond, "nanos": time.Nanosecond}

// A compiler turns a writer's schema into Reads. Wherever the Go type is nil, the value is passed over.
type compiler struct {
	named   map[string]*avro.SchemaNode
	records map[pairing]*record
}

type pairing struct {
	schema *avro.SchemaNode
	into   *model.Type
}

func qualify(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (k *compiler) declare(s *avro.SchemaNode) {
	switch s.Type {
	case "record", "error", "enum", "fixed":
		k.named[qualify(s.Namespace, s.Name)] = s
		for i := range s.Fields {
			k.declare(&s.Fields[i].Type)
		}
	case "array":
		k.declare(s.Items)
	case "map":
		k.declare(s.Values)
	case "union":
		for i := range s.Branches {
			k.declare(&s.Branches[i])
		}
	}
}

func (k *compiler) read(s *avro.SchemaNode, namespace string, t *model.Type) model.Read {
	switch {
	case s.Type == "null":
		return func(*model.Cursor, unsafe.Pointer) bool { return false }
	case s.Type == "union":
		return k.union(s, namespace, t)
	case t != nil && t.Kind == model.Pointer:
		read := k.read(s, namespace, t.Elem)
		return func(c *model.Cursor, p unsafe.Pointer) bool { return read(c, t.Add(c, p)) }
	}
	switch s.Type {
	case "record", "error":
		return k.record(s, t)
	case "array":
		return k.array(s, namespace, t)
	case "map":
		return k.dictionary(s, namespace, t)
	case "boolean", "int", "long", "float", "double", "string", "bytes", "fixed", "enum":
		if t == nil {
			return skip(s)
		}
		return scalar(s, t)
	}
	for _, name := range []string{qualify(namespace, s.Type), s.Type} {
		if named := k.named[name]; named != nil {
			return k.read(named, namespace, t)
		}
	}
	return func(c *model.Cursor, _ unsafe.Pointer) bool {
		return c.Fail(fmt.Errorf("its schema does not define %s", s.Type))
	}
}

func (k *compiler) union(s *avro.SchemaNode, namespace string, t *model.Type) model.Read {
	var branches []model.Read
	for i := range s.Branches {
		branches = append(branches, k.read(&s.Branches[i], namespace, t))
	}
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		i := uint64(c.Varint())
		if i >= uint64(len(branches)) || c.Err != nil {
			return c.Fail(errIndex)
		}
		return branches[i](c, p)
	}
}

func (k *compiler) array(s *avro.SchemaNode, namespace string, t *model.Type) model.Read {
	if t == nil {
		return blocks(k.read(s.Items, namespace, nil))
	} else if t.Kind != model.Slice {
		return model.Refuse("an array", t)
	}
	item := k.read(s.Items, namespace, t.Elem)
	return blocks(func(c *model.Cursor, p unsafe.Pointer) bool { return item(c, t.Add(c, p)) })
}

func (k *compiler) dictionary(s *avro.SchemaNode, namespace string, t *model.Type) model.Read {
	if t == nil {
		value := k.read(s.Values, namespace, nil)
		return blocks(func(c *model.Cursor, p unsafe.Pointer) bool {
			content(c)
			return value(c, p)
		})
	} else if t.Kind != model.Map {
		return model.Refuse("a map", t)
	}
	value := k.read(s.Values, namespace, t.Elem)
	return blocks(func(c *model.Cursor, p unsafe.Pointer) bool {
		entry := t.Add(c, p)
		c.SetText(t.Key, entry, content(c))
		value(c, unsafe.Add(entry, t.ElemOffset))
		t.Put(p, entry)
		return true
	})
}

// blocks reads the items of an array or map. Memory grows with the items that are there, whatever a block claims.
func blocks(item model.Read) model.Read {
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		if !c.Enter() {
			return false
		}
		for n := c.Varint(); n != 0; n = c.Varint() {
			if n < 0 {
				n = -n
				c.Varint() // the block's size in bytes
			}
			if !c.Spend(int(min(uint64(n), 1<<30))) {
				return false
			}
			for ; n > 0 && c.Err == nil; n-- {
				item(c, p)
			}
		}
		return c.Leave()
	}
}

func content(c *model.Cursor) []byte { return c.Take(uint64(c.Varint())) }

func skip(s *avro.SchemaNode) model.Read {
	size, fixed := map[string]int{"boolean": 1, "float": 4, "double": 8, "fixed": s.Size}[s.Type]
	sized := s.Type == "string" || s.Type == "bytes"
	return func(c *model.Cursor, _ unsafe.Pointer) bool {
		if fixed {
			c.Take(uint64(size))
		} else if n := c.Varint(); sized {
			c.Take(uint64(n))
		}
		return c.Err == nil
	}
}

func scalar(s *avro.SchemaNode, t *model.Type) model.Read {
	switch s.Type {
	case "boolean":
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			if b := c.Take(1); len(b) == 1 && b[0] <= 1 {
				return c.SetBool(t, p, b[0] == 1)
			}
			return c.Fail(errBoolean)
		}
	case "int":
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			n := c.Varint()
			if n != int64(int32(n)) {
				return c.Fail(errInt)
			} else if s.LogicalType == "date" {
				return c.SetEpoch(t, p, n, 24*time.Hour)
			}
			return c.SetInt(t, p, n)
		}
	case "long":
		return long(s.LogicalType, t)
	case "float":
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			return c.SetFloat(t, p, float64(math.Float32frombits(c.Fixed32())), 32)
		}
	case "double":
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			return c.SetFloat(t, p, math.Float64frombits(c.Fixed64()), 64)
		}
	case "string":
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetText(t, p, content(c)) }
	case "enum":
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			i := uint64(c.Varint())
			if i >= uint64(len(s.Symbols)) {
				return c.Fail(errIndex)
			}
			return c.SetText(t, p, append(c.Scratch(len(s.Symbols[i])), s.Symbols[i]...))
		}
	}
	return func(c *model.Cursor, p unsafe.Pointer) bool {
		size := uint64(s.Size)
		if s.Type == "bytes" {
			size = uint64(c.Varint())
		}
		switch b := c.Take(size); {
		case s.LogicalType == "decimal" && s.Precision > 0:
			return c.SetDecimal(t, p, b, s.Scale)
		case s.LogicalType == "uuid" && s.Type == "fixed" && len(b) == 16 && t.Kind != model.Bytes:
			text := c.Scratch(37)
			for _, part := range [][]byte{b[:4], b[4:6], b[6:8], b[8:10], b[10:]} {
				text = append(hex.AppendEncode(text, part), '-')
			}
			return c.SetText(t, p, text[:36])
		default:
			return c.SetBytes(t, p, b)
		}
	}
}

// timestampUnit gives 0 for a logical type that is no timestamp.
func timestampUnit(logical string) (unit time.Duration, local bool) {
	kind, precision, _ := strings.Cut(logical, "timestamp-")
	return units[precision], kind == "local-"
}

func long(logical string, t *model.Type) model.Read {
	unit, local := timestampUnit(logical)
	switch {
	case unit == 0:
		return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetInt(t, p, c.Varint()) }
	case local && t.Kind == model.Time: // a wall clock's reading, in the field's zone
		return func(c *model.Cursor, p unsafe.Pointer) bool {
			ok := c.SetEpoch(t, p, c.Varint(), unit)
			at := (*time.Time)(p)
			*at = time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), t.Zone)
			return ok
		}
	}
	return func(c *model.Cursor, p unsafe.Pointer) bool { return c.SetEpoch(t, p, c.Varint(), unit) }
}
