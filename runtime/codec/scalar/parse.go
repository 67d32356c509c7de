// Package scalar parses and prints the numbers and times that text formats share.
package scalar

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// An error is a predicate: it reads on from the text that caused it.
var (
	errNotNumber = errors.New("is not a number")
	errNotWhole  = errors.New("is not an integer")
	errEpoch     = errors.New("is outside the years 0 to 9999; check the field's unit")
)

// NumberLen returns the length of the number, in JSON's syntax, at the start of s. It is 0 if there is none.
func NumberLen(s string) int {
	start := 0
	if strings.HasPrefix(s, "-") {
		start++
	}
	i := skipDigits(s, start)
	if i == start || s[start] == '0' && i > start+1 {
		return 0
	}
	if i < len(s) && s[i] == '.' {
		start = i + 1
		if i = skipDigits(s, start); i == start {
			return 0
		}
	}
	if i < len(s) && (s[i] == 'e' || s[i] == 'E') {
		if start = i + 1; start < len(s) && (s[start] == '+' || s[start] == '-') {
			start++
		}
		if i = skipDigits(s, start); i == start {
			return 0
		}
	}
	return i
}

func skipDigits(s string, i int) int {
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return i
}

// CheckNumber fails unless s is a number in JSON's syntax.
func CheckNumber(s string) error {
	if s == "" || NumberLen(s) != len(s) {
		return errNotNumber
	}
	return nil
}

// ParseInt parses a signed integer of the given size.
func ParseInt(s string, bits int) (int64, error) {
	if err := checkInteger(s); err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(s, 10, bits)
	return n, rangeError(err, "int", bits)
}

// ParseUint parses an unsigned integer of the given size.
func ParseUint(s string, bits int) (uint64, error) {
	if err := checkInteger(s); err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(s, 10, bits)
	return n, rangeError(err, "uint", bits)
}

// ParseFloat parses a finite float of the given size.
func ParseFloat(s string, bits int) (float64, error) {
	if err := CheckNumber(s); err != nil {
		return 0, err
	}
	f, err := strconv.ParseFloat(s, bits)
	return f, rangeError(err, "float", bits)
}

func checkInteger(s string) error {
	err := CheckNumber(s)
	if err == nil && skipDigits(s, 1) != len(s) {
		return errNotWhole
	}
	return err
}

func rangeError(err error, kind string, bits int) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("does not fit in %s%d", kind, bits)
}

// ParseDecimal returns s times 10^scale. It never rounds.
func ParseDecimal(s string, scale int) (int64, error) {
	if err := CheckNumber(s); err != nil {
		return 0, err
	}
	n, ok := shift(s, scale)
	switch {
	case !ok || n.whole > math.MaxInt64 && (!n.negative || n.whole > 1<<63):
		return 0, fmt.Errorf("does not fit in int64 with decimal=%d", scale)
	case n.billionths != 0 || n.more:
		return 0, fmt.Errorf("has more digits after the point than decimal=%d holds", scale)
	case n.negative:
		return -int64(n.whole), nil
	}
	return int64(n.whole), nil
}

// The first second of the years 0 and 10000.
const minEpoch, maxEpoch = -62167219200, 253402300800

// ParseEpoch parses a count of units since 1970 into a time in UTC, dropping what is finer than a nanosecond.
func ParseEpoch(s string, unit time.Duration) (time.Time, error) {
	if err := CheckNumber(s); err != nil {
		return time.Time{}, err
	}
	n, ok := shift(s, unitDigits(unit)-9)
	if !ok || n.whole >= maxEpoch {
		return time.Time{}, errEpoch
	}
	sec, nsec := int64(n.whole), int64(n.billionths)
	if n.negative {
		if sec, nsec = -sec, -nsec; n.more {
			nsec-- // an instant belongs to the nanosecond that began before it
		}
	}
	t := time.Unix(sec, nsec).UTC()
	if t.Unix() < minEpoch {
		return time.Time{}, errEpoch
	}
	return t, nil
}

// unitDigits returns how many digits follow the point when nanoseconds are written in unit.
func unitDigits(unit time.Duration) int {
	switch unit {
	case time.Second:
		return 9
	case time.Millisecond:
		return 6
	case time.Microsecond:
		return 3
	default:
		return 0
	}
}

// fixedPoint is a number to nine places.
type fixedPoint struct {
	whole, billionths uint64
	negative          bool
	more              bool // a later place is not zero
}

// shift returns the valid number s times 10^places, unless that reaches 10^19.
func shift(s string, places int) (n fixedPoint, ok bool) {
	s, n.negative = strings.CutPrefix(s, "-")
	point := skipDigits(s, 0)
	end := point
	if end < len(s) && s[end] == '.' {
		end = skipDigits(s, end+1)
	}
	power := int64(point + places)
	if end < len(s) {
		exponent, _ := strconv.ParseInt(s[end+1:], 10, 40) // out of range, it saturates
		power += exponent
	}
	for _, c := range []byte(s[:end]) {
		if c == '.' {
			continue
		}
		power--
		switch digit := uint64(c - '0'); {
		case digit == 0:
		case power > 18:
			return n, false
		case power >= 0:
			n.whole += digit * Pow10[power]
		case power >= -9:
			n.billionths += digit * Pow10[9+power]
		default:
			n.more = true
		}
	}
	return n, true
}

// Gather returns the value of the first n digits of w, for n from 1 to 8. Each is a byte from 0 to 9, the first lowest.
// Every step joins neighbouring groups of digits.
func Gather(w uint64, n int) uint64 {
	w <<= -8 * n & 63
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// Pow10 holds the powers of ten that fit in a uint64.
var Pow10 = [20]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}
