package scalar

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"time"
)

const zeros = 0x3030303030303030 // "00000000"

// spread puts the eight decimal digits of n < 1e8 in a byte each, the leading one lowest.
// Every step halves all groups of digits at once, dividing by a multiplication.
func spread(n uint64) uint64 {
	fours := uint64(uint32(n) / 1e4)
	fours |= (n - fours*1e4) << 32
	twos := fours * 10486 >> 20 & 0x0000007f0000007f
	twos |= (fours - twos*100) << 16
	ones := twos * 103 >> 10 & 0x000f000f000f000f
	return ones | (twos-ones*10)<<8
}

// appendWord appends the n lowest bytes of w.
func appendWord(b []byte, w uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(b, w)[:len(b)+n]
}

// AppendUint appends n in decimal.
func AppendUint(b []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendWord(AppendUint(b, n/1e8), spread(n%1e8)|zeros, 8)
	}
	digits := spread(n)
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	return appendWord(b, (digits|zeros)>>(8*leading&63), 8-leading)
}

// AppendInt appends n in decimal.
func AppendInt(b []byte, n int64) []byte {
	return AppendUint(appendSign(b, n))
}

func appendSign(b []byte, n int64) (_ []byte, magnitude uint64) {
	if n < 0 {
		return append(b, '-'), -uint64(n)
	}
	return b, uint64(n)
}

// AppendDecimal appends n / 10^scale exactly, without trailing zeros after the point.
func AppendDecimal(b []byte, n int64, scale int) []byte {
	b, magnitude := appendSign(b, n)
	return appendFraction(AppendUint(b, magnitude/Pow10[scale]), magnitude%Pow10[scale], scale)
}

// appendFraction appends n / 10^scale, which is below 1, from the point on.
func appendFraction(b []byte, n uint64, scale int) []byte {
	if n == 0 {
		return b
	}
	b = append(b, '.')
	for scale > 8 {
		scale -= 8
		head, rest := n/Pow10[scale], n%Pow10[scale]
		if rest == 0 {
			n, scale = head, 8
			break
		}
		b, n = appendWord(b, spread(head)|zeros, 8), rest
	}
	digits := spread(n * Pow10[8-scale])
	return appendWord(b, digits|zeros, 8-bits.LeadingZeros64(digits)/8)
}

// AppendEpoch appends t exactly, as a count of units since 1970.
func AppendEpoch(b []byte, t time.Time, unit time.Duration) []byte {
	sec, nsec := t.Unix(), uint64(t.Nanosecond())
	b, whole := appendSign(b, sec)
	if sec < 0 && nsec > 0 {
		whole, nsec = whole-1, 1e9-nsec
	}
	units, fraction := nsec/uint64(unit), nsec%uint64(unit)
	scale := unitDigits(unit)
	if whole == 0 {
		b = AppendUint(b, units)
	} else {
		// The count may not fit in 64 bits, so the units are padded with zeros and follow the seconds.
		b = AppendUint(b, whole)
		pad := len(b)
		b = AppendUint(b, Pow10[9-scale]+units)
		b = append(b[:pad], b[pad+1:]...)
	}
	return appendFraction(b, fraction, scale)
}

// AppendFloat appends the shortest text that parses as f, in the notation of encoding/json. It fails for NaN and infinities.
func AppendFloat(b []byte, f float64) ([]byte, error) {
	abs := math.Abs(f)
	// No two decimals of 15 digits give the same float64, so one that gives f is its shortest form.
	if abs < 1e9 {
		if millionths := int64(abs*1e6 + 0.5); float64(millionths)/1e6 == abs {
			if math.Signbit(f) {
				b = append(b, '-')
			}
			return appendFraction(AppendUint(b, uint64(millionths)/1e6), uint64(millionths)%1e6, 6), nil
		}
	}
	return appendShortest(b, f, 64, abs < 1e-6 || abs >= 1e21)
}

// AppendFloat32 is AppendFloat for a float32.
func AppendFloat32(b []byte, f float32) ([]byte, error) {
	abs := max(f, -f)
	return appendShortest(b, float64(f), 32, abs != 0 && abs < 1e-6 || abs >= 1e21)
}

func appendShortest(b []byte, f float64, size int, exponent bool) ([]byte, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return b, fmt.Errorf("%v cannot be written as a number; check for a division by zero or an overflow", f)
	}
	if !exponent {
		return strconv.AppendFloat(b, f, 'f', -1, size), nil
	}
	b = strconv.AppendFloat(b, f, 'e', -1, size)
	if last := len(b) - 1; string(b[last-3:last]) == "e-0" {
		b = append(b[:last-1], b[last])
	}
	return b, nil
}
