package model

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
)

const maxDepth = 1000

// Why records are invalid.
var (
	ErrTruncated = errors.New("the record ends too soon, or holds a length that is too great")
	errVarint    = errors.New("a number is longer than 64 bits")
	errDeep      = errors.New("the record is nested more than 1,000 deep")
	errVast      = errors.New("the record claims far more values than it has bytes")
	errNull      = errors.New("the record is null")
	errTrailing  = errors.New("bytes follow the record; was it written with this schema?")
	errRequired  = errors.New("required, but missing or null")
)

// A Read decodes one value into p. It reports false if that was null, or if the cursor has failed.
type Read func(c *Cursor, p unsafe.Pointer) bool

// A Record is a Type that is the whole of a record.
type Record struct {
	*Type
	assumed uint64
	slots   int
}

// RecordOf completes a description. The assumed bits are those of watched fields that a record's value does not hold.
func RecordOf(t *Type, assumed uint64) *Record {
	r := &Record{Type: t, assumed: assumed}
	t.Walk(func(t *Type) {
		if t.Add != nil {
			t.slot = r.slots
			r.slots++
		}
	})
	return r
}

// CheckDefaults fails if a field's default does not fit it.
func (r *Record) CheckDefaults() (err error) {
	r.Walk(func(t *Type) {
		for _, f := range t.Fields {
			if c := r.NewCursor(); f.Default != "" && !f.Absent(c, unsafe.Add(t.fresh(), f.Offset)) {
				err = errors.Join(err, fmt.Errorf("the default of %s.%s: %w", t.Name, f.Name, c.Err))
			}
		}
	})
	return err
}

// A Cursor is a place in a record, with the memory that its values take.
type Cursor struct {
	Data     []byte
	Pos, End int
	Seen     uint64
	Err      error // the first failure

	record      *Record
	path        string // of the field that failed
	depth, fuel int
	slabs       []interface{ Recycle() }
	text        slab.Slab[byte]
}

// NewCursor returns a cursor for one goroutine.
func (r *Record) NewCursor() *Cursor {
	return &Cursor{record: r, slabs: make([]interface{ Recycle() }, r.slots)}
}

// Recycle takes back the memory of earlier records' values.
func (c *Cursor) Recycle() {
	c.text.Recycle()
	for _, s := range c.slabs {
		if s != nil {
			s.Recycle()
		}
	}
}

// Run decodes all of data into the zero value at p, and returns the watched fields that it had.
func (c *Cursor) Run(read Read, data []byte, p unsafe.Pointer) (uint64, error) {
	c.Data, c.Pos, c.End, c.Seen = data, 0, len(data), c.record.assumed
	c.depth, c.fuel = 0, 4*len(data)+4096
	if !read(c, p) {
		return 0, c.reason(errNull)
	} else if c.Pos < c.End || c.Err != nil {
		return 0, c.reason(errTrailing)
	}
	return c.Seen, nil
}

// reason returns why the record is invalid, and forgets it.
func (c *Cursor) reason(otherwise error) error {
	err := cmp.Or(c.Err, otherwise)
	if c.path != "" {
		err = fmt.Errorf("field %s: %w", c.path[1:], err)
	}
	c.Err, c.path = nil, ""
	return err
}

// Fail makes the record invalid, and returns false.
func (c *Cursor) Fail(err error) bool {
	if c.Pos = c.End; c.Err == nil {
		c.Err = err
	}
	return false
}

// Blame says that the failure is inside the named field, and returns false.
func (c *Cursor) Blame(field string) bool {
	if len(c.path) < 200 {
		c.path = "." + field + c.path
	}
	return false
}

// Spend accounts for values that may take no bytes, so that a short record cannot take long to read.
func (c *Cursor) Spend(values int) bool {
	c.fuel -= values
	return c.fuel >= 0 || c.Fail(errVast)
}

// Enter goes one level deeper, until Leave.
func (c *Cursor) Enter() bool {
	c.depth++
	return c.depth <= maxDepth || c.Fail(errDeep)
}

// Leave ends what Enter began, and reports whether all is well.
func (c *Cursor) Leave() bool {
	c.depth--
	return c.Err == nil
}

// Uvarint reads a base-128 number. It gives 0 if it fails.
func (c *Cursor) Uvarint() uint64 {
	if c.Pos < c.End && c.Data[c.Pos] < 0x80 {
		c.Pos++
		return uint64(c.Data[c.Pos-1])
	}
	var n uint64
	for i, b := range c.Data[c.Pos:c.End] {
		if i == 9 && b > 1 {
			c.Fail(errVarint)
			return 0
		}
		if n |= uint64(b&0x7f) << (7 * i & 63); b < 0x80 {
			c.Pos += i + 1
			return n
		}
	}
	c.Fail(ErrTruncated)
	return 0
}

// Varint reads a zigzag number.
func (c *Cursor) Varint() int64 {
	n := c.Uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// Take reads n bytes. It gives none if it fails.
func (c *Cursor) Take(n uint64) []byte {
	if n > uint64(c.End-c.Pos) {
		c.Fail(ErrTruncated)
		return nil
	}
	from := c.Pos
	c.Pos += int(n)
	return c.Data[from:c.Pos:c.Pos]
}

// Fixed32 reads four bytes, the lowest first.
func (c *Cursor) Fixed32() uint32 {
	if b := c.Take(4); len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Fixed64 reads eight bytes, the lowest first.
func (c *Cursor) Fixed64() uint64 {
	if b := c.Take(8); len(b) == 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Scratch returns room for n bytes, which lasts as long as the record's other values.
func (c *Cursor) Scratch(n int) []byte { return c.text.Take(n)[:0] }

// Null deals with a null for the field. It reports whether the record is still valid.
func (f *Field) Null(c *Cursor) bool { return c.Err == nil && (!f.Required || c.Fail(errRequired)) }

// Absent deals with a record whose schema lacks the field, which is at p.
func (f *Field) Absent(c *Cursor, p unsafe.Pointer) bool {
	if f.Default == "" {
		return f.Null(c)
	}
	t := f.Type
	if t.Kind == Pointer {
		t, p = t.Elem, t.Add(c, p)
	}
	c.Seen |= f.Seen
	text := append(c.Scratch(len(f.Default)), f.Default...)
	if t.Kind == Bool && (f.Default == "true" || f.Default == "false") {
		return c.SetBool(t, p, f.Default == "true")
	}
	return c.SetText(t, p, text)
}

// Refuse returns a Read that makes every record invalid that has such a value.
func Refuse(what string, t *Type) Read {
	return func(c *Cursor, _ unsafe.Pointer) bool { return c.misfit(what, t) }
}
