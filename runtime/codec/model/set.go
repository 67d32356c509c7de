package model

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// The Set methods store a value in the t at p, or fail if it does not fit. They report whether the record is still valid.

// The seconds of the years 0 to 9999.
const firstSecond, lastSecond = -62167219200, 253402300799

var (
	errUTF8      = errors.New("the text is not UTF-8; a []byte field takes any bytes")
	errNotFinite = errors.New("the number is NaN or infinite")
	errTimeRange = errors.New("the time is outside the years 0 to 9999; is the unit right?")
	errDecimal   = errors.New("the decimal has no digits, or too many")
)

func (c *Cursor) misfit(what string, t *Type) bool {
	return c.Fail(fmt.Errorf("%s does not fit %s", what, t.Name))
}

// SetBool stores a bool.
func (c *Cursor) SetBool(t *Type, p unsafe.Pointer, v bool) bool {
	if t.Kind != Bool {
		return c.misfit("a boolean", t)
	}
	*(*bool)(p) = v
	return c.Err == nil
}

// SetInt stores a whole number.
func (c *Cursor) SetInt(t *Type, p unsafe.Pointer, n int64) bool {
	switch unused := 64 - 8*t.Size; {
	case t.Kind == Int && unused == 0:
		*(*int64)(p) = n
	case t.Kind == Int && n<<unused>>unused == n, t.Kind == Uint && n >= 0 && uint64(n)<<unused>>unused == uint64(n):
		t.store(p, uint64(n))
	case t.Kind == Float:
		return c.SetFloat(t, p, float64(n), 64)
	case t.Kind == Time && t.Unit != 0:
		return c.SetEpoch(t, p, n, t.Unit)
	case t.Kind == Time:
		return c.Fail(errors.New("the number has no unit; tag the field stream:\"unit=ms\" (or s, us, ns)"))
	case t.Kind == Decimal || t.Kind == Text:
		return c.SetText(t, p, scalar.AppendInt(c.Scratch(24), n))
	default:
		return c.misfit(strconv.FormatInt(n, 10), t)
	}
	return c.Err == nil
}

func (t *Type) store(p unsafe.Pointer, n uint64) {
	switch t.Size {
	case 1:
		*(*uint8)(p) = uint8(n)
	case 2:
		*(*uint16)(p) = uint16(n)
	case 4:
		*(*uint32)(p) = uint32(n)
	default:
		*(*uint64)(p) = n
	}
}

// SetUint stores an unsigned number.
func (c *Cursor) SetUint(t *Type, p unsafe.Pointer, n uint64) bool {
	if n <= math.MaxInt64 {
		return c.SetInt(t, p, int64(n))
	}
	return c.setNumber(t, p, scalar.AppendUint(c.Scratch(24), n))
}

func (c *Cursor) setNumber(t *Type, p unsafe.Pointer, text []byte) bool {
	if t.Kind == String || t.Kind == Bytes {
		return c.misfit(string(text), t)
	}
	return c.SetText(t, p, text)
}

// SetFloat stores a float that had so many bits on the wire.
func (c *Cursor) SetFloat(t *Type, p unsafe.Pointer, f float64, size int) bool {
	switch {
	case f-f != 0:
		return c.Fail(errNotFinite)
	case t.Kind != Float:
		return c.setNumber(t, p, strconv.AppendFloat(c.Scratch(32), f, 'f', -1, size))
	case t.Size == 8:
		*(*float64)(p) = f
	case math.Abs(f) > math.MaxFloat32:
		return c.misfit(fmt.Sprint(f), t)
	default:
		*(*float32)(p) = float32(f)
	}
	return c.Err == nil
}

// SetBytes stores bytes, which it borrows.
func (c *Cursor) SetBytes(t *Type, p unsafe.Pointer, b []byte) bool {
	if t.Kind != Bytes && t.Kind != String {
		return c.misfit("a value of bytes", t)
	}
	return c.SetText(t, p, b)
}

// SetText stores text, which it borrows. A number or time is parsed from it.
func (c *Cursor) SetText(t *Type, p unsafe.Pointer, b []byte) bool {
	switch {
	case t.Kind == String && utf8.Valid(b):
		*(*string)(p) = unsafe.String(unsafe.SliceData(b), len(b))
	case t.Kind == String:
		return c.Fail(errUTF8)
	case c.Err == nil:
		if err := t.parse(p, b); err != nil {
			return c.Fail(err)
		}
	}
	return c.Err == nil
}

func (t *Type) parse(p unsafe.Pointer, b []byte) (err error) {
	switch s, size := unsafe.String(unsafe.SliceData(b), len(b)), int(8*t.Size); {
	case t.Kind == Bytes:
		*(*[]byte)(p) = b
	case t.Kind == Int:
		n, err := scalar.ParseInt(s, size)
		t.store(p, uint64(n))
		return err
	case t.Kind == Uint:
		n, err := scalar.ParseUint(s, size)
		t.store(p, n)
		return err
	case t.Kind == Float && size == 32:
		f, err := scalar.ParseFloat(s, size)
		*(*float32)(p) = float32(f)
		return err
	case t.Kind == Float:
		*(*float64)(p), err = scalar.ParseFloat(s, size)
	case t.Kind == Decimal:
		*(*int64)(p), err = scalar.ParseDecimal(s, t.Scale)
	case t.Kind == Time && t.Unit != 0:
		*(*time.Time)(p), err = scalar.ParseEpoch(s, t.Unit)
	case t.Kind == Time:
		*(*time.Time)(p), err = scalar.ParseTime(s, t.Layout, t.Zone)
	case t.Kind == Text:
		if u, ok := t.unmarshaler(p); ok {
			return u.UnmarshalText(bytes.Clone(b))
		}
		fallthrough
	default:
		return fmt.Errorf("%.40q does not fit %s", s, t.Name)
	}
	return err
}

// SetDecimal stores a big-endian two's-complement number, divided by 10^scale.
func (c *Cursor) SetDecimal(t *Type, p unsafe.Pointer, b []byte, scale int) bool {
	if len(b) == 0 || len(b) > 128 || scale < -400 || scale > 400 {
		return c.Fail(errDecimal)
	}
	if t.Kind == Bytes {
		return c.misfit("a decimal", t)
	}
	n, digits, ok := narrow(b, scale)
	switch {
	case ok && t.Kind == Decimal && digits == t.Scale:
		*(*int64)(p) = n
		return c.Err == nil
	case ok:
		return c.SetText(t, p, scalar.AppendDecimal(c.Scratch(48), n, digits))
	}
	wide := new(big.Int).SetBytes(b)
	if b[0] >= 0x80 {
		wide.Sub(wide, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	exact, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", wide, -scale))
	digits, _ = exact.FloatPrec()
	return c.SetText(t, p, []byte(exact.FloatString(digits)))
}

// narrow fits a decimal into an int64 with at most 18 digits after the point, if dropping zeros at its end can do so.
func narrow(b []byte, scale int) (n int64, digits int, ok bool) {
	if len(b) > 16 || scale < 0 {
		return 0, 0, false
	}
	sign := uint64(int8(b[0]) >> 7)
	hi, lo := sign, sign
	for _, x := range b {
		hi, lo = hi<<8|lo>>56, lo<<8|uint64(x)
	}
	lo, carry := bits.Add64(lo^sign, sign&1, 0)
	for hi = (hi ^ sign) + carry; hi != 0 || lo > math.MaxInt64 || scale > 18; scale-- {
		var rest uint64
		if lo, rest = bits.Div64(hi%10, lo, 10); rest != 0 || scale == 0 {
			return 0, 0, false
		}
		hi /= 10
	}
	return int64((lo ^ sign) - sign), scale, true
}

// SetEpoch stores a time that is a count of units since 1970. An integer with no unit of its own takes the count.
func (c *Cursor) SetEpoch(t *Type, p unsafe.Pointer, n int64, unit time.Duration) bool {
	switch {
	case (t.Kind == Int || t.Kind == Uint) && (t.Unit == unit || t.Unit == 0):
		return c.SetInt(t, p, n)
	case unit > time.Second: // days, which fit 32 bits
		return c.SetTime(t, p, time.Unix(n*int64(unit/time.Second), 0).UTC())
	}
	at := time.Unix(n, 0)
	switch unit {
	case time.Millisecond:
		at = time.UnixMilli(n)
	case time.Microsecond:
		at = time.UnixMicro(n)
	case time.Nanosecond:
		at = time.Unix(0, n)
	}
	return c.SetTime(t, p, at.UTC())
}

// SetTime stores an instant.
func (c *Cursor) SetTime(t *Type, p unsafe.Pointer, at time.Time) bool {
	switch {
	case at.Unix() < firstSecond || at.Unix() > lastSecond:
		return c.Fail(errTimeRange)
	case t.Kind == Time:
		*(*time.Time)(p) = at
		return c.Err == nil
	case t.Kind == String || t.Kind == Text:
		return c.SetText(t, p, at.AppendFormat(c.Scratch(40), time.RFC3339Nano))
	case t.Unit == 0:
		return c.misfit("a time", t)
	case t.Kind != Float && time.Duration(at.Nanosecond())%t.Unit != 0:
		return c.Fail(fmt.Errorf("%s is finer than the field's unit; use a finer one, or a time.Time", at.Format(time.RFC3339Nano)))
	}
	return c.SetText(t, p, scalar.AppendEpoch(c.Scratch(40), at, t.Unit))
}
