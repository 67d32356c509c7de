package eventtime

import (
	"math"
	"testing"
	"time"
)

func TestArithmeticSaturates(t *testing.T) {
	for name, c := range map[string]struct{ got, want Time }{
		"past the top":        {(Max - 5).Add(10), Max},
		"past the bottom":     {(Min + 5).Add(-10), Min},
		"from infinity":       {Max.Add(-time.Hour), Max},
		"from minus infinity": {Min.Add(time.Hour), Min},
		"a wide span":         {Time((Max - 1).Since(-5)), Max},
		"a negative span":     {Time(Time(3).Since(5)), -2},
		"year 3000":           {FromInt(32503680000, time.Second), Max},
		"huge unsigned":       {FromUint(math.MaxUint64, time.Nanosecond), Max},
		"the zero time":       {FromTime(time.Time{}), Min},
		"before 1970":         {FromTime(time.Unix(-2, 500)), -2e9 + 500},
		"a tenth":             {FromFloat(1700000400.1, time.Second), 1700000400_100_000_000},
		"a negative fraction": {FromFloat(-1.25, time.Millisecond), -1_250_000},
		"not a number":        {FromFloat(math.NaN(), time.Second), Max},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
}
