package keywire

import (
	"math"
	"testing"
	"time"
)

// ascending checks that values come back, and that their keys sort as they do whatever part follows.
func ascending[T comparable](t *testing.T, write func(*Writer, T), read func(*Reader) T, values ...T) {
	t.Helper()
	previous := ""
	for i, v := range values {
		var w Writer
		write(&w, v)
		w.Int(int64(-i))
		key := w.Take()
		r := Reader(key)
		if got, next := read(&r), r.Int(); got != v || next != int64(-i) || r != "" {
			t.Errorf("%v came back as %v, then %d and %q", v, got, next, r)
		}
		if key <= previous {
			t.Errorf("the key of %v does not sort after the one before", v)
		}
		previous = key
	}
}

func TestOrderAndRoundTrip(t *testing.T) {
	ascending(t, (*Writer).Int, (*Reader).Int, math.MinInt64, -65537, -257, -256, -2, -1, 0, 1, 255, 256, 1<<53+1, math.MaxInt64)
	ascending(t, (*Writer).Uint, (*Reader).Uint, 0, 1, 256, math.MaxInt64, math.MaxUint64)
	ascending(t, (*Writer).Float, (*Reader).Float, math.Inf(-1), -2.5, -1e-300, 0, 1e-300, 2.5, math.Inf(1))
	ascending(t, (*Writer).Text, (*Reader).Text, "", "\x00", "\x00\x00", "\x00\x01", "\x01", "\x01\x02", "\x02", "a", "a\x00", "ab", "\xff")
	ascending(t, (*Writer).Time, (*Reader).Time, time.Time{}, time.Unix(-1, 5).UTC(), time.Unix(0, 0).UTC(), time.Unix(0, 1).UTC())
}

func TestEqualFloatsAreOneKey(t *testing.T) {
	for _, pair := range [][2]float64{{0, math.Copysign(0, -1)}, {math.NaN(), -math.NaN()}} {
		var a, b Writer
		a.Float(pair[0])
		b.Float(pair[1])
		if a.Take() != b.Take() {
			t.Errorf("%v are two keys", pair)
		}
	}
}
