// Package keywire turns the parts of a key into bytes that sort as the parts do, and back.
// Stored state is laid out by these bytes, so they never change.
package keywire

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"time"
	"unsafe"
)

// A Writer builds one key at a time.
type Writer struct{ bytes []byte }

// Take returns the key and starts the next, which overwrites it.
func (w *Writer) Take() string {
	key := unsafe.String(unsafe.SliceData(w.bytes), len(w.bytes))
	w.bytes = w.bytes[:0]
	return key
}

// Bool adds v and returns it, so that it can say whether a pointer's value follows.
func (w *Writer) Bool(v bool) bool {
	var b byte
	if v {
		b = 1
	}
	w.bytes = append(w.bytes, b)
	return v
}

// A number is its significant bytes, after their count as an offset from zero.
const zero = 0x80

// Int adds v.
func (w *Writer) Int(v int64) {
	if v >= 0 {
		w.Uint(uint64(v))
		return
	}
	n := (bits.Len64(uint64(^v)) + 7) / 8
	w.number(zero-1-n, uint64(v), n)
}

// Uint adds v.
func (w *Writer) Uint(v uint64) {
	n := (bits.Len64(v) + 7) / 8
	w.number(zero+n, v, n)
}

func (w *Writer) number(head int, v uint64, n int) {
	w.bytes = binary.BigEndian.AppendUint64(append(w.bytes, byte(head)), v<<(64-8*n))
	w.bytes = w.bytes[:len(w.bytes)-8+n]
}

// Float adds v. Both zeros are one key, and so are all NaNs.
func (w *Writer) Float(v float64) {
	switch {
	case v == 0:
		v = 0
	case math.IsNaN(v):
		v = math.NaN()
	}
	b := math.Float64bits(v)
	w.bytes = binary.BigEndian.AppendUint64(w.bytes, b^(uint64(int64(b)>>63)|1<<63))
}

// Time adds the instant v, without its zone.
func (w *Writer) Time(v time.Time) {
	w.Int(v.Unix())
	w.Int(int64(v.Nanosecond()))
}

// Text adds v and a zero byte. Within v, the bytes 0 and 1 become 1 1 and 1 2.
func (w *Writer) Text(v string) {
	start := 0
	for i := range len(v) {
		if v[i] <= 1 {
			w.bytes = append(append(w.bytes, v[start:i]...), 1, v[i]+1)
			start = i + 1
		}
	}
	w.bytes = append(append(w.bytes, v[start:]...), 0)
}

// Bytes adds an array's bytes, of which every key has as many.
func (w *Writer) Bytes(v []byte) { w.bytes = append(w.bytes, v...) }

// Rest adds the last part of a key as it is. What is then left of a Reader is that text.
func (w *Writer) Rest(v string) { w.bytes = append(w.bytes, v...) }

// A Reader is the rest of a key that a Writer built. Its methods take the parts in the order written.
type Reader string

func (r *Reader) take(n int) string {
	s := string(*r)[:n]
	*r = (*r)[n:]
	return s
}

// Bool takes a bool.
func (r *Reader) Bool() bool { return r.take(1)[0] == 1 }

// Int takes a signed number.
func (r *Reader) Int() int64 { return int64(r.Uint()) }

// Uint takes an unsigned number.
func (r *Reader) Uint() uint64 {
	n := int(r.take(1)[0]) - zero
	if n < 0 {
		return r.digits(math.MaxUint64, -n-1)
	}
	return r.digits(0, n)
}

func (r *Reader) digits(v uint64, n int) uint64 {
	for _, b := range []byte(r.take(n)) {
		v = v<<8 | uint64(b)
	}
	return v
}

// Float takes a float.
func (r *Reader) Float() float64 {
	b := r.digits(0, 8)
	return math.Float64frombits(b ^ (uint64(int64(^b)>>63) | 1<<63))
}

// Time takes an instant, in UTC.
func (r *Reader) Time() time.Time { return time.Unix(r.Int(), r.Int()).UTC() }

var unescape = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")

// Text takes a string, which may borrow from the key.
func (r *Reader) Text() string {
	s := r.take(strings.IndexByte(string(*r), 0))
	r.take(1)
	if strings.IndexByte(s, 1) >= 0 {
		return unescape.Replace(s)
	}
	return s
}

// Bytes takes the n bytes of an array, to be converted to one at once.
func (r *Reader) Bytes(n int) []byte { return unsafe.Slice(unsafe.StringData(r.take(n)), n) }
