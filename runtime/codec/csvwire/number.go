package csvwire

import (
	"encoding/json"
	"math"
	"math/bits"
	"strings"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

// Each function here reads the usual form of its numbers at once. The rest is respelled as JSON would have it.

// Int decodes a signed integer.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64](r *Reader, column int, p *T) {
	if n, scale := r.plain(column); scale == 0 && int64(T(n)) == n {
		*p = T(n)
		return
	}
	r.parse(column, whole, func(s string) error {
		n, err := scalar.ParseInt(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(n)
		return err
	})
}

// Uint decodes an unsigned integer.
func Uint[T ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](r *Reader, column int, p *T) {
	if n, scale := r.plain(column); scale == 0 && n >= 0 && int64(T(n)) == n {
		*p = T(n)
		return
	}
	r.parse(column, whole, func(s string) error {
		n, err := scalar.ParseUint(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(n)
		return err
	})
}

// Float decodes a floating-point number.
func Float[T ~float32 | ~float64](r *Reader, column int, p *T) {
	if n, scale := r.plain(column); scale >= 0 && unsafe.Sizeof(*p) == 8 && max(n, -n) <= 1<<53 {
		*p = T(n) / T(int64(scalar.Pow10[scale])) // both are exact, so the quotient is correctly rounded
		return
	}
	r.parse(column, anyNumber, func(s string) error {
		f, err := scalar.ParseFloat(s, 8*int(unsafe.Sizeof(*p)))
		*p = T(f)
		return err
	})
}

// Decimal decodes a number exactly, as a count of 10^-scale.
func Decimal[T ~int64](r *Reader, column int, p *T, scale int) {
	if n, found := r.plain(column); found >= 0 && found <= scale {
		if high, low := bits.Mul64(uint64(max(n, -n)), scalar.Pow10[scale-found]); high == 0 && low <= math.MaxInt64 {
			*p = T(n * int64(scalar.Pow10[scale-found]))
			return
		}
	}
	r.parse(column, anyNumber, func(s string) error {
		n, err := scalar.ParseDecimal(s, scale)
		*p = T(n)
		return err
	})
}

// Epoch decodes a count of units since 1970.
func Epoch(r *Reader, column int, p *time.Time, unit time.Duration) {
	if n, scale := r.plain(column); scale == 0 && n >= 0 {
		if high, nanos := bits.Mul64(uint64(n), uint64(unit)); high == 0 {
			*p = time.Unix(int64(nanos/1e9), int64(nanos%1e9)).UTC()
			return
		}
	}
	r.parse(column, exact, func(s string) (err error) {
		*p, err = scalar.ParseEpoch(s, unit)
		return err
	})
}

// Number decodes a number as its text.
func Number(r *Reader, column int, p *json.Number) {
	r.parse(column, anyNumber, func(s string) error {
		*p = json.Number(s)
		return scalar.CheckNumber(s)
	})
}

// plain reads up to 18 digits with a minus sign and a decimal mark, as n / 10^scale. For anything else, scale is -1.
// No branch depends on the length of a short number.
func (r *Reader) plain(column int) (n int64, scale int) {
	s := r.cell(column)
	if uint(len(s)-1) < 8 {
		w := (wordAt(s, 0) ^ zeros) << (-8 * len(s) & 63)
		stops := nonDigits(w)
		if stops == 0 {
			return int64(scalar.Gather(w, 8)), 0
		}
		mark := bits.TrailingZeros64(stops) &^ 7
		if scale = 7 - mark/8; stops&(stops-1) == 0 && byte(w>>(mark&63)) == r.mark^'0' && scale > 0 && (scale != 3 || !r.doubtful) {
			before := uint64(1)<<(mark&63)<<8 - 1
			return int64(scalar.Gather(w&^before|w<<8&before, 8)), scale
		}
	} else if uint(len(s)-9) < 8 {
		high, low := (wordAt(s, 0)^zeros)<<(-8*len(s)&63), wordAt(s, len(s)-8)^zeros
		if nonDigits(high)|nonDigits(low) == 0 {
			return int64(scalar.Gather(high, 8)*1e8 + scalar.Gather(low, 8)), 0
		}
	}
	return r.plainByBytes(s)
}

const zeros = ones * '0'

// nonDigits marks the bytes that are not digits in a word with zeros taken off. It may mark one more after a byte beyond ASCII.
func nonDigits(w uint64) uint64 { return (w + ones*0x76 | w) & tops }

func (r *Reader) plainByBytes(s string) (n int64, scale int) {
	s, negative := strings.CutPrefix(s, "-")
	if len(s) == 0 || len(s) > 18 {
		return 0, -1
	}
	for i := range len(s) {
		switch {
		case isDigit(s[i]):
			n = 10*n + int64(s[i]-'0')
		case s[i] == r.mark && scale == 0 && i < len(s)-1:
			scale = len(s) - 1 - i
		default:
			return 0, -1
		}
	}
	if scale == 3 && r.doubtful || negative && n == 0 {
		return 0, -1
	} else if negative {
		return -n, scale
	}
	return n, scale
}
