package binwire

import (
	"bytes"
	"encoding"
	"encoding/json"
	"time"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

// Pointer codes a pointer, which may be nil.
func Pointer[P ~*T, T any](c *Coder, v *P, elem Func[T]) {
	if !c.flag(*v != nil) {
		*v = nil
		return
	}
	if c.reading {
		*v = &room[T](c, 1)[0]
	}
	elem(c, *v)
}

// Through is Pointer for one of several parts of what v points to. It leaves the other parts as they are.
func Through[T any](c *Coder, v **T, part Func[T]) {
	if !c.flag(*v != nil) {
		return
	}
	if *v == nil {
		*v = new(T)
	}
	part(c, *v)
}

// Slice codes a slice, keeping nil and empty apart.
func Slice[S ~[]T, T any](c *Coder, v *S, elem Func[T]) {
	if !c.flag(*v != nil) {
		*v = nil
		return
	}
	if n := c.Len(len(*v)); c.reading {
		*v = room[T](c, n)
	}
	Array(c, *v, elem)
}

// Array codes each element of an array.
func Array[T any](c *Coder, v []T, elem Func[T]) {
	for i := range v {
		elem(c, &v[i])
	}
}

// Blob codes a byte slice.
func Blob[S ~[]byte](c *Coder, v *S) {
	switch {
	case !c.flag(*v != nil):
		*v = nil
	case !c.reading:
		c.varint(uint64(len(*v)))
		c.Bytes = append(c.Bytes, *v...)
	case c.borrow:
		*v = c.take(c.varint(0))
	default:
		*v = bytes.Clone(c.take(c.varint(0)))
	}
}

// Map codes a map.
func Map[M ~map[K]V, K comparable, V any](c *Coder, m *M, key Func[K], value Func[V]) {
	if !c.flag(*m != nil) {
		*m = nil
		return
	}
	n := c.Len(len(*m))
	if !c.reading {
		for k, v := range *m {
			key(c, &k)
			value(c, &v)
		}
		return
	}
	*m = make(M, n)
	for range n {
		var k K
		var v V
		key(c, &k)
		value(c, &v)
		(*m)[k] = v
	}
}

// Empty codes a type that holds nothing. It takes a byte, as Len expects of every item.
func Empty[T any](c *Coder, _ *T) { c.flag(false) }

// Time codes an instant and its offset from UTC.
func Time(c *Coder, v *time.Time) {
	_, offset := v.Zone()
	seconds, nanos, east := c.word(uint64(v.Unix())), c.varint(uint64(v.Nanosecond())), c.varint(uint64(uint32(offset)))
	if !c.reading {
		return
	}
	if *v = time.Unix(int64(seconds), int64(nanos)).UTC(); east != 0 {
		*v = v.In(time.FixedZone("", int(int32(east))))
	}
}

// Stamp codes a place in the reading order.
func Stamp(c *Coder, s *eventtime.Stamp) {
	Int(c, &s.W)
	Int(c, &s.Seq)
	s.Origin, s.Index = uint32(c.varint(uint64(s.Origin))), uint32(c.varint(uint64(s.Index)))
}

// Binary codes a type through its own MarshalBinary and UnmarshalBinary.
func Binary[T any, P interface {
	*T
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}](c *Coder, v *T) {
	c.through(P(v).MarshalBinary, P(v).UnmarshalBinary)
}

// JSON codes a value that only JSON can describe: an any, or a type with hidden fields and its own marshalers.
func JSON[T any](c *Coder, v *T) {
	c.through(func() ([]byte, error) { return json.Marshal(v) }, func(data []byte) error {
		*v = *new(T)
		return json.Unmarshal(data, v)
	})
}

func (c *Coder) through(marshal func() ([]byte, error), unmarshal func([]byte) error) {
	if c.reading {
		c.Fail(unmarshal(bytes.Clone(c.take(c.varint(0)))))
		return
	}
	data, err := marshal()
	c.Fail(err)
	c.varint(uint64(len(data)))
	c.Bytes = append(c.Bytes, data...)
}
