// Package eventtime defines event times, and the stamps that put events in one reading order.
package eventtime

import (
	"math"
	"time"
)

// Time is nanoseconds since 1970 UTC, which spans the years 1678 to 2261.
type Time int64

// Min and Max stand for minus and plus infinity. No event has either as its time.
const (
	Min Time = math.MinInt64
	Max Time = math.MaxInt64
)

// Finite reports whether t can be an event's time.
func (t Time) Finite() bool { return t != Min && t != Max }

// Add returns t+d, or the infinity that it runs into. An infinity stays what it is.
func (t Time) Add(d time.Duration) Time {
	sum := t + Time(d)
	switch {
	case !t.Finite():
		return t
	case (sum < t) != (d < 0):
		return infinity(d < 0)
	}
	return sum
}

// Since returns t-u, or the nearest duration that there is.
func (t Time) Since(u Time) time.Duration {
	if d := time.Duration(t - u); (d < 0) == (t < u) {
		return d
	}
	return time.Duration(infinity(t < u))
}

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

func (t Time) String() string {
	switch t {
	case Min:
		return "-inf"
	case Max:
		return "+inf"
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// FromInt returns the time n units after 1970, or an infinity if that is out of range.
func FromInt(n int64, unit time.Duration) Time {
	if limit := math.MaxInt64 / int64(unit); n > limit || n < -limit {
		return infinity(n < 0)
	}
	return Time(n * int64(unit))
}

// FromUint is FromInt for a number that may not fit an int64.
func FromUint(n uint64, unit time.Duration) Time { return FromInt(int64(min(n, math.MaxInt64)), unit) }

// FromFloat is FromInt for a number with a fraction.
func FromFloat(x float64, unit time.Duration) Time {
	nanos := math.Abs(x) * float64(unit)
	if !(nanos < math.MaxInt64) {
		return infinity(x < 0)
	}
	// A float64 holds a present-day time to a quarter of a microsecond. Rounding that noise
	// away keeps 1700000400.1 in the window that starts at .1.
	step := 1.0
	if nanos > 1<<52 {
		step = float64(time.Microsecond)
	}
	whole, fraction := math.Modf(x)
	return FromInt(int64(whole), unit).Add(time.Duration(math.Round(fraction*float64(unit)/step) * step))
}

// FromTime converts t, giving an infinity if it is out of range.
func FromTime(t time.Time) Time {
	return FromInt(t.Unix(), time.Second).Add(time.Duration(t.Nanosecond()))
}

func infinity(negative bool) Time {
	if negative {
		return Min
	}
	return Max
}
