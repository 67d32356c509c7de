package jsonwire

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// A Cursor reads the usual forms of plain values, which is where a decoder spends its time.
// At anything else, errors included, it fails: it moves past the record's end and stays there,
// and what it stores from then on is not to be trusted.
type Cursor struct{ at, end unsafe.Pointer }

func (r *Reader) cursor(i int) Cursor { return Cursor{r.address(i), r.address(len(r.text))} }

func (c Cursor) failed() bool { return uintptr(c.at) > uintptr(c.end) }

func (c Cursor) fail() Cursor { return Cursor{unsafe.Add(c.end, 1), c.end} }

func (c Cursor) skip(n int) Cursor { return Cursor{unsafe.Add(c.at, n), c.end} }

// After moves past a constant text of 8 to 16 bytes. Inlined, it compares two words with constants.
func (c Cursor) After(text string) Cursor {
	want, last := unsafe.Pointer(unsafe.StringData(text)), len(text)-8
	if uintptr(c.at)+uintptr(len(text)) > uintptr(c.end) || *(*[8]byte)(c.at) != *(*[8]byte)(want) ||
		*(*[8]byte)(unsafe.Add(c.at, last)) != *(*[8]byte)(unsafe.Add(want, last)) {
		return Cursor{unsafe.Add(c.end, 1), c.end}
	}
	return Cursor{unsafe.Add(c.at, len(text)), c.end}
}

// AfterShort is After for a text of under 8 bytes.
func (c Cursor) AfterShort(text string) Cursor {
	if uintptr(c.at)+uintptr(len(text)) > uintptr(c.end) || unsafe.String((*byte)(c.at), len(text)) != text {
		return c.fail()
	}
	return c.skip(len(text))
}

// Text reads a string that is ASCII and has no escapes.
func (c Cursor) Text(into *string) Cursor {
	for p := unsafe.Add(c.at, 1); uintptr(p) < uintptr(c.end); p = unsafe.Add(p, 8) {
		if stops := special(wordAt(p, 0)); stops != 0 {
			if p = unsafe.Add(p, firstMarked(stops)); byteAt(p, 0) != '"' || byteAt(c.at, 0) != '"' {
				break
			}
			// The collector reaches these bytes through the Reader, so the store can do without its barrier.
			*(*[2]uintptr)(unsafe.Pointer(into)) = [2]uintptr{uintptr(c.at) + 1, uintptr(p) - uintptr(c.at) - 1}
			return Cursor{unsafe.Add(p, 1), c.end}
		}
	}
	return c.fail()
}

// Int reads an integer of up to 15 digits that is not negative.
func (c Cursor) Int(into *int64) Cursor {
	first := wordAt(c.at, 0) ^ zeros
	if stops := nonDigits(first); stops != 0 {
		size := firstMarked(stops)
		if size == 0 || byte(first) == 0 && size > 1 || continuesNumber[byteAt(c.at, size)] {
			return c.fail()
		}
		*into = int64(scalar.Gather(first, size))
		return c.skip(size)
	}
	second := wordAt(c.at, 8) ^ zeros
	size := firstMarked(nonDigits(second) | 1<<63)
	if byte(first) == 0 || continuesNumber[byteAt(c.at, 8+size)] {
		return c.fail()
	}
	*into = int64(scalar.Gather(first, 8)*scalar.Pow10[size&7] + scalar.Gather(second<<((56-8*size)&63)<<8, 8))
	return c.skip(8 + size)
}

// Float reads a number of up to 7 characters that is not negative.
func (c Cursor) Float(into *float64) Cursor {
	w := wordAt(c.at, 0) ^ zeros
	point, after, ok := shortDecimal(w)
	if !ok {
		return c.fail()
	}
	size := firstMarked(after)
	if continuesNumber[byteAt(c.at, size)] {
		return c.fail()
	}
	scale := size - 1 - firstMarked(point|after>>8|1<<63)
	*into = float64(int64(scalar.Gather(dropPoint(w, point), size))) / floatPow10[scale&7]
	return c.skip(size)
}

// Bool reads true or false.
func (c Cursor) Bool(into *bool) Cursor {
	value, size := boolean(wordAt(c.at, 0))
	if size == 0 {
		return c.fail()
	}
	*into = value
	return c.skip(size)
}

// AsInt64 lets a Cursor fill an int, on the machines where InOrder lets it.
func AsInt64[T ~int](p *T) *int64 { return (*int64)(unsafe.Pointer(p)) }

const (
	missCost    = 8    // records that make up for one that was not in order
	maxDebt     = 64   // after which it is not tried for a while
	restingTime = 4096 // records
)

// InOrder returns a Cursor at the start of the record that was begun, unless recent ones did not have
// just the struct's fields, in its order, with no spaces. Many producers write that, and it needs no Layout.
func (r *Reader) InOrder() (Cursor, bool) {
	if r.resting > 0 {
		r.resting--
		return Cursor{}, false
	}
	return r.cursor(0), bits.UintSize == 64
}

// Whole reports whether a Cursor from InOrder has read the whole record.
func (r *Reader) Whole(c Cursor) bool {
	if c.at == c.end {
		r.debt--
		return true
	}
	if r.debt = max(r.debt, 0) + missCost; r.debt > maxDebt {
		r.debt, r.resting = maxDebt-missCost, restingTime
	}
	return false
}

func wordAt(base unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, i))[:])
}

func byteAt(base unsafe.Pointer, i int) byte { return *(*byte)(unsafe.Add(base, i)) }

// firstMarked returns the place of the first marked byte in a word, or 8 if there is none.
func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }
