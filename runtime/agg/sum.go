// Package agg holds the accumulators behind aggregates.
//
// The zero value of each has seen nothing. Add takes a value, Merge takes another accumulator and
// leaves it as it was, Result and Seen give the answer, and Code saves or loads it. Results do not
// depend on how values are split among accumulators, up to float rounding.
package agg

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

// ErrOverflow is what an integer result that does not fit its type panics with, which stops the job.
var ErrOverflow = errors.New("integer overflow")

// Count counts values.
type Count struct{ n int64 }

func (a *Count) Add()                  { a.n++ }
func (a *Count) Merge(o *Count)        { a.n += o.n }
func (a *Count) Result() int64         { return a.n }
func (a *Count) Code(c *binwire.Coder) { binwire.Int(c, &a.n) }

// IntSum adds integers in 128 bits, so whether it overflows does not depend on their order.
type IntSum[T binwire.Integer] struct {
	lo   uint64
	hi   int64
	seen bool
}

func (a *IntSum[T]) Add(x T) {
	var sign int64
	if x < 0 {
		sign = -1
	}
	a.add(uint64(x), sign)
	a.seen = true
}

func (a *IntSum[T]) add(lo uint64, hi int64) {
	var carry uint64
	a.lo, carry = bits.Add64(a.lo, lo, 0)
	a.hi += hi + int64(carry)
}

func (a *IntSum[T]) Merge(o *IntSum[T]) {
	a.add(o.lo, o.hi)
	a.seen = a.seen || o.seen
}

func (a *IntSum[T]) Seen() bool { return a.seen }

func (a *IntSum[T]) Result() T {
	sum := T(a.lo)
	if uint64(sum) != a.lo || (sum < 0 && a.hi != -1) || (sum >= 0 && a.hi != 0) {
		panic(fmt.Errorf("%w: a sum of about %.4g does not fit %T; sum a float64 or a coarser unit instead", ErrOverflow, a.float(), sum))
	}
	return sum
}

func (a *IntSum[T]) float() float64 {
	lo := int64(a.lo) // as a signed number it is exact for small negative sums
	return float64(a.hi-lo>>63)*(1<<64) + float64(lo)
}

func (a *IntSum[T]) Code(c *binwire.Coder) {
	binwire.Int(c, &a.lo)
	binwire.Int(c, &a.hi)
	binwire.Bool(c, &a.seen)
}

// FloatSum adds floats, keeping what each addition rounds away.
type FloatSum[T ~float64] struct {
	sum, lost float64
	seen      bool
}

func (a *FloatSum[T]) Add(value T) {
	x := float64(value)
	sum := a.sum + x
	taken := sum - a.sum
	a.lost += (a.sum - (sum - taken)) + (x - taken)
	a.sum, a.seen = sum, true
}

func (a *FloatSum[T]) Merge(o *FloatSum[T]) {
	if o.seen {
		a.Add(T(o.sum))
		a.lost += o.lost
	}
}

func (a *FloatSum[T]) Seen() bool { return a.seen }

func (a *FloatSum[T]) Result() T {
	if math.IsInf(a.sum, 0) {
		return T(a.sum)
	}
	return T(a.sum + a.lost)
}

func (a *FloatSum[T]) Code(c *binwire.Coder) {
	binwire.Float(c, &a.sum)
	binwire.Float(c, &a.lost)
	binwire.Bool(c, &a.seen)
}

// Narrow converts an aggregate to the integer type of its output field.
func Narrow[To, From binwire.Integer](x From) To {
	if y := To(x); From(y) == x && (y < 0) == (x < 0) {
		return y
	}
	panic(fmt.Errorf("%w: %d does not fit %T; make the output field wider", ErrOverflow, x, To(0)))
}
