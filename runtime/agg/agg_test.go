package agg

import (
	"errors"
	"math"
	"testing"
)

func TestFloatSumKeepsSmallAmounts(t *testing.T) {
	var a, b FloatSum[float64]
	a.Add(1e16)
	for range 1000 {
		a.Add(0.25)
		b.Add(0.1)
	}
	b.Add(-1e16)
	if a.Merge(&b); a.Result() != 350 {
		t.Errorf("got %v, want 350", a.Result())
	}
}

func TestStddevOfLargeCloseValues(t *testing.T) {
	var a, b, empty Stddev
	for i, x := range []float64{4, 7, 13, 16} {
		[]*Stddev{&a, &b}[i%2].Add(1e9 + x)
	}
	a.Merge(&empty)
	if a.Merge(&b); math.Abs(a.Result()-math.Sqrt(30)) > 1e-9 {
		t.Errorf("got %v, want %v", a.Result(), math.Sqrt(30))
	}
}

func TestIntAvgBeyondInt64(t *testing.T) {
	for _, x := range []int64{math.MaxInt64, math.MinInt64, -3} {
		var a IntAvg[int64]
		for range 5 {
			a.Add(x)
		}
		if a.Result() != float64(x) {
			t.Errorf("got %v, want %d", a.Result(), x)
		}
	}
}

func sumOf[T int64 | uint64](values ...T) func() {
	return func() {
		var a IntSum[T]
		for _, v := range values {
			a.Add(v)
		}
		a.Result()
	}
}

func TestOverflow(t *testing.T) {
	for name, c := range map[string]struct {
		compute   func()
		overflows bool
	}{
		"the largest":     {sumOf[int64](math.MaxInt64-1, 1), false},
		"over and back":   {sumOf[int64](math.MaxInt64, 5, -6), false},
		"above":           {sumOf[int64](math.MaxInt64, 1), true},
		"below":           {sumOf[int64](math.MinInt64, -1), true},
		"wrapped to zero": {sumOf[int64](math.MinInt64, math.MinInt64), true},
		"unsigned":        {sumOf[uint64](math.MaxInt64, math.MaxInt64, 1), false},
		"unsigned above":  {sumOf[uint64](math.MaxUint64, 1), true},
		"narrowed":        {func() { Narrow[int8](int64(-128)) }, false},
		"too wide":        {func() { Narrow[int8](int64(128)) }, true},
		"negative":        {func() { Narrow[uint64](int64(-1)) }, true},
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); errors.Is(err, ErrOverflow) != c.overflows {
					t.Errorf("%s: got %v", name, err)
				}
			}()
			c.compute()
		}()
	}
}
