// Package rowwire is the binary form of a row's columns, which follow one another with nothing between.
// Checkpoints store these bytes under their own version, so they never change. Equal values give equal bytes.
//
//	Bool               one byte, 0 or 1
//	Uint               8 bytes, big-endian like all numbers here
//	Int, Decimal       8 bytes, with the sign bit flipped so that they sort
//	Float              the 8 bytes of IEEE 754
//	Time               seconds since 1970 as an Int, and 4 bytes of nanoseconds
//	Text, Bytes, JSON  a 4-byte length and the bytes
//
// A nullable column starts with a Bool that says whether a value follows.
package rowwire

import (
	"encoding"
	"encoding/binary"
	"math"
	"strconv"
	"time"
)

const (
	lengthSize = 4
	signBit    = 1 << 63
	quietNaN   = 0x7ff8 << 48
)

// AppendBool appends a Bool, or whether a nullable column has a value.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendUint appends a Uint.
func AppendUint(b []byte, v uint64) []byte { return binary.BigEndian.AppendUint64(b, v) }

// AppendInt appends an Int, or a Decimal in units of its last digit.
func AppendInt(b []byte, v int64) []byte { return AppendUint(b, uint64(v)^signBit) }

// AppendFloat appends a Float. Both zeros are one value, and so are all NaNs.
func AppendFloat(b []byte, v float64) []byte {
	switch {
	case v == 0:
		return AppendUint(b, 0)
	case math.IsNaN(v):
		return AppendUint(b, quietNaN)
	}
	return AppendUint(b, math.Float64bits(v))
}

// AppendFloat32 appends the Float that prints as v does: 0.1, where a conversion gives 0.10000000149.
func AppendFloat32(b []byte, v float32) []byte {
	var text [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], float64(v), 'g', -1, 32)), 64) // it takes all that is printed
	return AppendFloat(b, wide)
}

// AppendTime appends the instant v, without its zone.
func AppendTime(b []byte, v time.Time) []byte {
	return binary.BigEndian.AppendUint32(AppendInt(b, v.Unix()), uint32(v.Nanosecond()))
}

// AppendText appends a Text, Bytes or JSON.
func AppendText[T ~string | ~[]byte](b []byte, v T) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(v))), v...)
}

// AppendMarshaled appends the Text that v makes of itself.
func AppendMarshaled(b []byte, v encoding.TextMarshaler) ([]byte, error) {
	text, err := v.MarshalText()
	return AppendText(b, text), err
}

// Open starts a column whose bytes the caller appends, before it passes at to Close.
func Open(b []byte) (_ []byte, at int) { return append(b, 0, 0, 0, 0), len(b) }

// Close ends the column that Open started.
func Close(b []byte, at int) { binary.BigEndian.PutUint32(b[at:], uint32(len(b)-at-lengthSize)) }
