package model

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A Plain is a field that a format's loop over a struct handles by itself, when its value is a usual one.
// That saves two calls for each, which would be most of the time that a flat record takes.
type Plain uint8

// The plain fields.
const (
	NotPlain Plain = iota
	PlainBool
	PlainInt   // 64 bits
	PlainFloat // 64 bits
	PlainString
	PlainNil // a pointer, slice or map, which is plain to write while it is nil
)

// Plain says what t could be, if the wire holds the same.
func (t *Type) Plain() Plain {
	switch {
	case t == nil:
	case t.Kind == Bool:
		return PlainBool
	case t.Kind == String:
		return PlainString
	case t.Kind == Int && t.Size == 8:
		return PlainInt
	case t.Kind == Float && t.Size == 8:
		return PlainFloat
	case t.Elem != nil || t.Kind == Bytes:
		return PlainNil
	}
	return NotPlain
}

// ShortVarint reads a base-128 number of at most 63 bits at i. It returns the position after it, or 0 if there is none.
func ShortVarint(data []byte, i int) (n uint64, next int) {
	if cap(data)-i >= 8 { // all bytes at once, though some may lie past the record
		const high = 0x8080808080808080
		word := binary.LittleEndian.Uint64(data[i : i+8])
		ends := ^word & high
		if next = i + bits.TrailingZeros64(ends)/8 + 1; ends != 0 && next <= len(data) {
			n = word & (ends ^ (ends - 1)) &^ high
			n = n&0x007f007f007f007f | n&0x7f007f007f007f00>>1
			n = n&0x00003fff00003fff | n&0x3fff00003fff0000>>2
			return n&0x0fffffff | n>>32<<28, next
		}
	}
	for shift := 0; shift < 63 && uint(i) < uint(len(data)); shift += 7 {
		b := data[i]
		i++
		if n |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return n, i
		}
	}
	return 0, 0
}

// StoreFinite stores the float64 at i, if there is one and it is finite.
func StoreFinite(p unsafe.Pointer, data []byte, i int) bool {
	if len(data)-i < 8 {
		return false
	}
	word := binary.LittleEndian.Uint64(data[i:])
	*(*uint64)(p) = word
	return word>>52&0x7ff != 0x7ff
}

// StoreASCII stores the n bytes at i as a string that borrows them, if they are there and are ASCII.
func StoreASCII(p unsafe.Pointer, data []byte, i, n int) bool {
	if n > len(data)-i {
		return false
	}
	text := data[i : i+n]
	*(*string)(p) = unsafe.String(unsafe.SliceData(text), n)
	return isASCII(text)
}

// ShortASCII returns the string at p, and whether it is ASCII with a length that takes one byte in any format.
func ShortASCII(p unsafe.Pointer) (string, bool) {
	s := *(*string)(p)
	return s, len(s) < 64 && isASCII(unsafe.Slice(unsafe.StringData(s), len(s)))
}

func isASCII(b []byte) bool {
	var all uint64
	if len(b) < 8 {
		for _, x := range b {
			all |= uint64(x)
		}
		return all < 0x80
	}
	for all = binary.LittleEndian.Uint64(b[len(b)-8:]); len(b) > 8; b = b[8:] {
		all |= binary.LittleEndian.Uint64(b)
	}
	return all&0x8080808080808080 == 0
}
