// Package binwire is the binary form of state, and of events on their way between workers.
//
// One function describes a type in both directions: given a Coder that writes it appends the value,
// and given one that reads it fills the value in. So the two cannot drift apart.
package binwire

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
)

// ErrCorrupt means that bytes are not what a Coder wrote for that type.
var ErrCorrupt = errors.New("the stored bytes do not fit their type")

// A Coder writes or reads values. Its zero value writes.
type Coder struct {
	// Bytes is what has been written, or what is left to read.
	Bytes   []byte
	reading bool
	borrow  bool
	reuse   bool
	err     error
	slabs   []recycler // one for each type that it has made room for
}

// A Func describes values of one type to a Coder.
type Func[T any] func(c *Coder, v *T)

// Read returns a Coder that reads data, copying what it needs.
func Read(data []byte) Coder { return Coder{Bytes: data, reading: true} }

// Borrow returns a Coder that reads data, and whose strings point into it.
func Borrow(data []byte) Coder { return Coder{Bytes: data, reading: true, borrow: true} }

// Borrow makes c read data as the function Borrow would. What it has read before is then overwritten,
// so that in steady state it allocates nothing.
func (c *Coder) Borrow(data []byte) {
	c.Bytes, c.reading, c.borrow, c.reuse = data, true, true, true
	for _, s := range c.slabs {
		s.Recycle()
	}
}

type recycler interface{ Recycle() }

// room returns n zero values.
func room[T any](c *Coder, n int) []T {
	if !c.reuse || n == 0 {
		return make([]T, n)
	}
	for _, s := range c.slabs {
		if s, ok := s.(*slab.Slab[T]); ok {
			values := s.Take(n)
			clear(values)
			return values
		}
	}
	c.slabs = append(c.slabs, new(slab.Slab[T]))
	return room[T](c, n)
}

// Reading reports whether the Coder fills values in.
func (c *Coder) Reading() bool { return c.reading }

// Err returns the first failure.
func (c *Coder) Err() error { return c.err }

// Fail records a failure, unless err is nil. After one, a reader gives zeros.
func (c *Coder) Fail(err error) {
	if err != nil && c.err == nil {
		c.err = err
		if c.reading {
			c.Bytes = nil
		}
	}
}

func (c *Coder) take(n uint64) []byte {
	if n > uint64(len(c.Bytes)) {
		c.Fail(ErrCorrupt)
		return nil
	}
	b := c.Bytes[:n:n]
	c.Bytes = c.Bytes[n:]
	return b
}

// varint writes v, or reads a number in its place.
func (c *Coder) varint(v uint64) uint64 {
	if !c.reading {
		c.Bytes = binary.AppendUvarint(c.Bytes, v)
		return v
	}
	v, n := binary.Uvarint(c.Bytes)
	if n <= 0 {
		c.Fail(ErrCorrupt)
		return 0
	}
	c.Bytes = c.Bytes[n:]
	return v
}

// word is varint for eight bytes, which is quicker for large numbers.
func (c *Coder) word(v uint64) uint64 {
	if !c.reading {
		c.Bytes = binary.LittleEndian.AppendUint64(c.Bytes, v)
		return v
	}
	if len(c.Bytes) < 8 {
		c.Fail(ErrCorrupt)
		return 0
	}
	v, c.Bytes = binary.LittleEndian.Uint64(c.Bytes), c.Bytes[8:]
	return v
}

// Len codes the number of items that follow, each of which takes at least a byte.
func (c *Coder) Len(n int) int {
	v := c.varint(uint64(n))
	if c.reading && v > uint64(len(c.Bytes)) {
		c.Fail(ErrCorrupt)
		return 0
	}
	return int(v)
}

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Int codes an integer.
func Int[T Integer](c *Coder, v *T) { *v = T(c.word(uint64(*v))) }

// Float codes a float.
func Float[T ~float32 | ~float64](c *Coder, v *T) {
	*v = T(math.Float64frombits(c.word(math.Float64bits(float64(*v)))))
}

// Bool codes a bool.
func Bool[T ~bool](c *Coder, v *T) { *v = T(c.flag(bool(*v))) }

func (c *Coder) flag(v bool) bool {
	if v {
		return c.varint(1) == 1
	}
	return c.varint(0) == 1
}

// String codes a string.
func String[T ~string](c *Coder, v *T) {
	if !c.reading {
		c.Bytes = append(binary.AppendUvarint(c.Bytes, uint64(len(*v))), *v...)
		return
	}
	*v = T(c.text())
}

// Borrowed reads a string that points into the bytes, whichever kind of reader it is.
func (c *Coder) Borrowed() string {
	b := c.take(c.varint(0))
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func (c *Coder) text() string {
	var b []byte
	if rest := c.Bytes; len(rest) > 0 && rest[0] < 0x80 && int(rest[0]) < len(rest) { // a short one
		b, c.Bytes = rest[1:1+rest[0]], rest[1+rest[0]:]
	} else {
		b = c.take(c.varint(0))
	}
	if c.borrow {
		return unsafe.String(unsafe.SliceData(b), len(b))
	}
	return string(b)
}

// Clone returns a copy of v that shares no memory with it.
func Clone[T any](v T, code Func[T]) (clone T) {
	var w Coder
	code(&w, &v)
	r := Borrow(w.Bytes)
	code(&r, &clone)
	if err := errors.Join(w.err, r.err); err != nil {
		panic(err) // from the user's own marshaler, so it stops the job as their panic would
	}
	return clone
}

// Cloner returns Clone for one type.
func Cloner[T any](code Func[T]) func(T) T { return func(v T) T { return Clone(v, code) } }
