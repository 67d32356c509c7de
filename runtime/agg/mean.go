package agg

import (
	"math"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
)

// IntAvg is the mean of integers, from their exact sum.
type IntAvg[T binwire.Integer] struct {
	sum IntSum[T]
	n   Count
}

func (a *IntAvg[T]) Add(x T)               { a.sum.Add(x); a.n.Add() }
func (a *IntAvg[T]) Merge(o *IntAvg[T])    { a.sum.Merge(&o.sum); a.n.Merge(&o.n) }
func (a *IntAvg[T]) Seen() bool            { return a.sum.seen }
func (a *IntAvg[T]) Result() float64       { return a.sum.float() / float64(max(a.n.n, 1)) }
func (a *IntAvg[T]) Code(c *binwire.Coder) { a.sum.Code(c); a.n.Code(c) }

// FloatAvg is the mean of floats.
type FloatAvg struct {
	sum FloatSum[float64]
	n   Count
}

func (a *FloatAvg) Add(x float64)         { a.sum.Add(x); a.n.Add() }
func (a *FloatAvg) Merge(o *FloatAvg)     { a.sum.Merge(&o.sum); a.n.Merge(&o.n) }
func (a *FloatAvg) Seen() bool            { return a.sum.seen }
func (a *FloatAvg) Result() float64       { return a.sum.Result() / float64(max(a.n.n, 1)) }
func (a *FloatAvg) Code(c *binwire.Coder) { a.sum.Code(c); a.n.Code(c) }

// Stddev is the sample standard deviation, which takes two values. It keeps the squared distances
// from the mean rather than the sum of squares, so large, close values do not cancel.
type Stddev struct{ n, mean, squares float64 }

func (a *Stddev) Add(x float64) {
	a.n++
	d := x - a.mean
	a.mean += d / a.n
	a.squares += d * (x - a.mean)
}

func (a *Stddev) Merge(o *Stddev) {
	if a.n == 0 {
		*a = *o
		return
	}
	d, share := o.mean-a.mean, o.n/(a.n+o.n)
	a.squares += o.squares + d*share*d*a.n
	a.mean += d * share
	a.n += o.n
}

func (a *Stddev) Seen() bool      { return a.n > 1 }
func (a *Stddev) Result() float64 { return math.Sqrt(a.squares / max(a.n-1, 1)) }

func (a *Stddev) Code(c *binwire.Coder) {
	binwire.Float(c, &a.n)
	binwire.Float(c, &a.mean)
	binwire.Float(c, &a.squares)
}
