package jsonwire

import (
	"encoding/json"
	"math"
	"math/bits"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// Each function here reads the usual form of its numbers by words. The rest, such as
// exponents, numbers in quotes and everything wrong, goes to parse.

// Int decodes a signed integer.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64](r *Reader, i int, p *T) int {
	sign := r.sign(i)
	magnitude, end := r.digits(i - sign)
	if n := int64(magnitude) ^ int64(sign) - int64(sign); r.isInteger(i-sign, end) && int64(magnitude) >= 0 && int64(T(n)) == n {
		*p = T(n)
		return end
	}
	return r.parse(i, func(s string) error {
		n, err := scalar.ParseInt(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(n)
		return err
	})
}

// Uint decodes an unsigned integer.
func Uint[T ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](r *Reader, i int, p *T) int {
	if n, end := r.digits(i); r.isInteger(i, end) && uint64(T(n)) == n {
		*p = T(n)
		return end
	}
	return r.parse(i, func(s string) error {
		n, err := scalar.ParseUint(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(n)
		return err
	})
}

// Float decodes a floating-point number.
func Float[T ~float32 | ~float64](r *Reader, i int, p *T) int {
	maxExact, maxScale := uint64(1<<53), len(floatPow10)-1
	if unsafe.Sizeof(*p) == 4 {
		maxExact, maxScale = 1<<24, 10
	}
	sign := r.sign(i)
	if n, scale, end := r.decimal(i - sign); end > 0 && n <= maxExact && scale <= maxScale {
		// Both operands are exact, so the quotient is correctly rounded.
		*p = T(int64(n)) / T(floatPow10[scale]) * T(sign|1)
		return end
	}
	return r.parse(i, func(s string) error {
		f, err := scalar.ParseFloat(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(f)
		return err
	})
}

// Decimal decodes a number exactly, as a count of 10^-scale.
func Decimal[T ~int64](r *Reader, i int, p *T, scale int) int {
	sign := r.sign(i)
	if n, found, end := r.decimal(i - sign); end > 0 && found <= scale {
		if high, low := bits.Mul64(n, scalar.Pow10[scale-found]); high == 0 && low <= math.MaxInt64 {
			*p = T(low) ^ T(sign) - T(sign)
			return end
		}
	}
	return r.parse(i, func(s string) error {
		n, err := scalar.ParseDecimal(s, scale)
		*p = T(n)
		return err
	})
}

// Epoch decodes a count of units since 1970.
func Epoch(r *Reader, i int, p *time.Time, unit time.Duration) int {
	if n, end := r.digits(i); r.isInteger(i, end) {
		if high, nanos := bits.Mul64(n, uint64(unit)); high == 0 {
			*p = time.Unix(int64(nanos/1e9), int64(nanos%1e9)).UTC()
			return end
		}
	}
	return r.parse(i, func(s string) (err error) {
		*p, err = scalar.ParseEpoch(s, unit)
		return err
	})
}

// Number decodes a number as its text.
func Number(r *Reader, i int, p *json.Number) int {
	return r.parse(i, func(s string) error {
		*p = json.Number(s)
		return scalar.CheckNumber(s)
	})
}

// parse hands store the text of the number or string at i.
func (r *Reader) parse(i int, store func(string) error) int {
	text, end := "", 0
	if r.at(i) == '"' {
		text, end = r.unquote(i)
	} else if end = i + scalar.NumberLen(r.text[i:]); end > i {
		text = r.text[i:end]
	} else {
		return r.nullOr(i, "a number")
	}
	if err := store(text); err != nil {
		return r.badValue(text, err)
	}
	return end
}

// sign is -1 at a minus sign, and otherwise 0.
func (r *Reader) sign(i int) int { return (int(r.peek(i)^'-') - 1) >> 8 }

var continuesNumber = [256]bool{
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'.': true, 'e': true, 'E': true,
}

// isInteger reports whether the digits from start to end are a whole number in JSON.
func (r *Reader) isInteger(start, end int) bool {
	return r.isWholePart(start, end) && !continuesNumber[r.peek(end)]
}

func (r *Reader) isWholePart(start, end int) bool {
	// A first digit of 0 is the only digit.
	return uint(end-start-1) <= uint(r.peek(start)^'0')<<5
}

const zeros = ones * '0'

// nonDigits marks the bytes that are not digits in a word with zeros taken off. It is exact for ASCII.
func nonDigits(w uint64) uint64 { return (w + ones*0x76 | w) & tops }

var floatPow10 = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// digits reads up to 19 digits. With none, its value means nothing.
func (r *Reader) digits(i int) (value uint64, end int) {
	w := r.word(i) ^ zeros
	if stops := nonDigits(w); stops != 0 {
		n := bits.TrailingZeros64(stops) / 8
		return scalar.Gather(w, n), i + n
	}
	value, w = scalar.Gather(w, 8), r.word(i+8)^zeros
	stops, done := nonDigits(w), 8
	if stops == 0 {
		value, w = value*1e8+scalar.Gather(w, 8), r.word(i+16)^zeros
		stops, done = nonDigits(w)|0x80<<24, 16
	}
	n := bits.TrailingZeros64(stops) / 8
	if n > 0 {
		value = value*scalar.Pow10[n] + scalar.Gather(w, n)
	}
	return value, i + done + n
}

// decimal reads an unsigned number with no exponent and up to 19 digits, which is value / 10^scale.
// For anything else, end is 0.
func (r *Reader) decimal(i int) (value uint64, scale, end int) {
	w := r.word(i) ^ zeros
	if point, after, ok := shortDecimal(w); ok {
		if n := firstMarked(after); !continuesNumber[r.peek(i+n)] {
			return scalar.Gather(dropPoint(w, point), n), n - 1 - firstMarked(point|after>>8), i + n
		}
	}
	return r.longDecimal(i)
}

// shortDecimal marks the point, if any, and the end of a number that fits in a word, as most do.
// No branch then depends on its length or on its having a point.
func shortDecimal(w uint64) (point, after uint64, ok bool) {
	stops := nonDigits(w)
	point = ((w ^ ones*('.'^'0')) + ones*0x7f ^ tops) &^ w & stops & -stops
	after = stops ^ point
	// It ends, has digits on both sides of its point, and has no digit after a first 0.
	return point, after, after != 0 && stops&0x80|point&(after>>8) == 0 && w&0xff|stops&0x8000 != 0
}

// dropPoint moves the digits before the point up, over it.
func dropPoint(w, point uint64) uint64 {
	whole := (point - 1) &^ uint64(int64(point-1)>>63)
	return w ^ (w^w<<8)&whole
}

func (r *Reader) longDecimal(i int) (value uint64, scale, end int) {
	value, end = r.digits(i)
	if !r.isWholePart(i, end) {
		return 0, 0, 0
	}
	if r.at(end) == '.' {
		start := end + 1
		var fraction uint64
		fraction, end = r.digits(start)
		if scale = end - start; scale == 0 || end-i > 20 {
			return 0, 0, 0
		}
		value = value*scalar.Pow10[scale] + fraction
	}
	if continuesNumber[r.peek(end)] {
		return 0, 0, 0
	}
	return value, scale, end
}
