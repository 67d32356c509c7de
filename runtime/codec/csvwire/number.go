package csvwire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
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
func (r *Reader) plain(column int) (n int64, scale int) {
	s, negative := strings.CutPrefix(r.cell(column), "-")
	if len(s) == 0 || len(s) > 18 {
		return 0, -1
	}
	i := 0
	if len(s) >= 8 {
		if w := binary.LittleEndian.Uint64([]byte(s[:8])) ^ ones*'0'; (w+ones*0x76|w)&tops == 0 {
			n, i = int64(scalar.Gather(w, 8)), 8
		}
	}
	for ; i < len(s); i++ {
		if digit := s[i] - '0'; digit <= 9 {
			n = 10*n + int64(digit)
		} else if s[i] == r.mark && scale == 0 && i < len(s)-1 {
			scale = len(s) - 1 - i
		} else {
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

// A demand is what a field asks of a number's spelling.
type demand int

const (
	anyNumber demand = iota
	exact            // no exponent, which is how a spreadsheet rounds long numbers
	whole            // nor a fraction other than zeros
)

var (
	errNotNumber = errors.New("is not a number such as 1234.5, 1,234.5 or 1.234,5; remove any unit or symbol")
	errOtherMark = errors.New("is not a number with the decimal mark that the source's csv.decimal names")
	errRounded   = doubt{errors.New("has an exponent, as when a spreadsheet has rounded a long number; export the column as text, or with all its digits")}
	errMark      = doubt{errors.New("has either a decimal mark or a thousands separator; say which mark decimals have, with csv: {decimal: point} or csv: {decimal: comma} on the source")}
)

func (r *Reader) parse(column int, d demand, store func(string) error) {
	s, err := r.respell(strings.TrimSpace(r.cell(column)), d)
	if err == nil {
		err = store(s)
	}
	r.badValue(column, err)
}

// respell gives a number in JSON's syntax.
func (r *Reader) respell(s string, d demand) (string, error) {
	b := r.scratch.Take(len(s) + 2)[:0]
	s, negative := cutSign(s)
	if negative {
		b = append(b, '-')
	}
	exponent := ""
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i:]
	}
	point, err := r.findMark(s, d, exponent != "")
	if err != nil {
		return "", err
	}
	before, fraction := s[:point], s[min(point+1, len(s)):]
	if b, err = appendWholePart(b, before); err != nil || len(before)+len(fraction) == 0 || strings.Trim(fraction, "0123456789") != "" {
		if r.Decimal != "" && strings.Trim(s, "0123456789.,") == "" {
			return "", errOtherMark
		}
		return "", errNotNumber
	}
	if d == whole && exponent == "" {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" {
		b = append(append(b, '.'), fraction...)
	}
	if b = append(b, exponent...); exponent != "" && d != anyNumber && scalar.CheckNumber(borrow(b)) == nil {
		return "", errRounded
	}
	return borrow(b), nil
}

// cutSign also takes a typeset minus, and an accountant's parentheses.
func cutSign(s string) (rest string, negative bool) {
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' {
		return s[1 : len(s)-1], true
	}
	for _, minus := range [...]string{"-", "\u2212"} {
		if rest, ok := strings.CutPrefix(s, minus); ok {
			return rest, true
		}
	}
	return strings.TrimPrefix(s, "+"), false
}

// findMark returns where the decimal mark is in s, or its length if it has none.
func (r *Reader) findMark(s string, d demand, scientific bool) (int, error) {
	last := strings.LastIndexAny(s, ".,")
	if r.Decimal != "" {
		last = strings.LastIndexByte(s, r.mark)
	}
	if last < 0 || strings.IndexByte(s, s[last]) < last { // what is there twice separates thousands
		return len(s), nil
	}
	mayGroup := r.Decimal == "" && !scientific && last >= 1 && last <= 3 && len(s) == last+4 && s[0] != '0' &&
		strings.Trim(s[:last], "0123456789") == "" && strings.Trim(s[last+1:], "0123456789") == ""
	if mayGroup && (s[last] == ',' || r.doubtful || d == whole) {
		return 0, errMark
	}
	return last, nil
}

// appendWholePart drops leading zeros and the separators of thousands, which must be alike and in their places.
func appendWholePart(b []byte, s string) ([]byte, error) {
	start, group := len(b), 0
	var separator rune
	for _, c := range s {
		switch {
		case c >= '0' && c <= '9':
			if group++; c != '0' || len(b) > start {
				b = append(b, byte(c))
			}
		case separator == 0 && group >= 1 && group <= 3 && len(b) > start && strings.ContainsRune(",.' \u00a0\u202f\u2009\u2019", c),
			separator != 0 && c == separator && (group == 3 || group == 2 && c == ','): // India has 12,34,567
			separator, group = c, 0
		default:
			return b, errNotNumber
		}
	}
	if separator != 0 && group != 3 {
		return b, errNotNumber
	}
	if len(b) == start {
		b = append(b, '0')
	}
	return b, nil
}
