package status

import (
	"strconv"
	"strings"
	"time"
)

// Length spells a duration as a spec would, to about three digits.
func Length(d time.Duration) string {
	switch size := d.Abs(); {
	case size >= time.Hour:
		d = d.Round(time.Minute)
	case size >= 10*time.Second:
		d = d.Round(time.Second)
	case size >= time.Second:
		d = d.Round(100 * time.Millisecond)
	default:
		d = d.Round(time.Millisecond)
	}
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// Number spells a count with commas.
func Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
