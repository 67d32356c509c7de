package model

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// A Write appends the value at p.
type Write func(b []byte, p unsafe.Pointer) ([]byte, error)

// Bits returns the Bool, Int, Uint or Decimal at p. A signed one keeps its sign.
func (t *Type) Bits(p unsafe.Pointer) (n uint64) {
	switch t.Size {
	case 8:
		return *(*uint64)(p)
	case 4:
		n = uint64(*(*uint32)(p))
	case 2:
		n = uint64(*(*uint16)(p))
	default:
		n = uint64(*(*uint8)(p))
	}
	if unused := 64 - 8*t.Size; t.Kind == Int {
		return uint64(int64(n) << unused >> unused)
	}
	return n
}

// Epoch returns the whole units from 1970 to the Time at p.
func Epoch(p unsafe.Pointer, unit time.Duration) (int64, error) {
	at, per := (*time.Time)(p), int64(time.Second/unit)
	if seconds := at.Unix(); seconds >= math.MaxInt64/per || seconds < math.MinInt64/per {
		return 0, fmt.Errorf("%s is too far from 1970 to count in units of %s", at, unit)
	}
	return at.Unix()*per + int64(at.Nanosecond())/int64(unit), nil
}

// Content returns the bytes of the String or Bytes at p. Text that is not UTF-8 is an error, since readers refuse it.
func (t *Type) Content(p unsafe.Pointer) (string, error) {
	s := *(*string)(p) // a slice begins as a string does
	if t.Kind == String && !utf8.ValidString(s) {
		return "", errUTF8
	}
	return s, nil
}

// AppendText appends the text of an Int, Uint, Decimal, Time or Text.
func (t *Type) AppendText(b []byte, p unsafe.Pointer) ([]byte, error) {
	switch t.Kind {
	case Int, Decimal:
		return scalar.AppendDecimal(b, int64(t.Bits(p)), t.Scale), nil
	case Uint:
		return scalar.AppendUint(b, t.Bits(p)), nil
	case Time:
		return (*time.Time)(p).In(t.Zone).AppendFormat(b, t.Layout), nil
	}
	m, ok := t.pointer(p).(encoding.TextMarshaler)
	if !ok {
		return b, errors.New(t.Name + " has no MarshalText method")
	}
	text, err := m.MarshalText()
	return append(b, text...), err
}

// Prefix puts a varint before what b has from start on, where one byte has been left for it.
func Prefix(b []byte, start int, n uint64) []byte {
	for ; n >= 0x80; n, start = n>>7, start+1 {
		b = append(b, 0)
		copy(b[start+1:], b[start:])
		b[start-1] = byte(n) | 0x80
	}
	b[start-1] = byte(n)
	return b
}
