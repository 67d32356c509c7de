package agg

import (
	"cmp"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// The accumulators in this file keep one of their values. Add reports whether it kept the new one,
// so that the caller can replace what that value borrows with a copy.

type pick[T any] struct {
	Value T
	seen  bool
}

func (a *pick[T]) Seen() bool { return a.seen }
func (a *pick[T]) Result() T  { return a.Value }

func (a *pick[T]) offer(x T, better bool) bool {
	if !better && a.seen {
		return false
	}
	a.Value, a.seen = x, true
	return true
}

func (a *pick[T]) Code(c *binwire.Coder, value binwire.Func[T]) {
	binwire.Bool(c, &a.seen)
	value(c, &a.Value)
}

// Min keeps the least value.
type Min[T cmp.Ordered] struct{ pick[T] }

func (a *Min[T]) Add(x T) bool    { return a.offer(x, cmp.Less(x, a.Value)) }
func (a *Min[T]) Merge(o *Min[T]) { _ = o.seen && a.Add(o.Value) }

// Max keeps the greatest value.
type Max[T cmp.Ordered] struct{ pick[T] }

func (a *Max[T]) Add(x T) bool    { return a.offer(x, cmp.Less(a.Value, x)) }
func (a *Max[T]) Merge(o *Max[T]) { _ = o.seen && a.Add(o.Value) }

type pickBy[T any, K cmp.Ordered] struct {
	pick[T]
	By    K
	stamp eventtime.Stamp
}

func (a *pickBy[T, K]) offerBy(x T, by K, stamp eventtime.Stamp, better bool) bool {
	if !a.offer(x, better) {
		return false
	}
	a.By, a.stamp = by, stamp
	return true
}

func (a *pickBy[T, K]) Code(c *binwire.Coder, value binwire.Func[T], by binwire.Func[K]) {
	a.pick.Code(c, value)
	by(c, &a.By)
	binwire.Stamp(c, &a.stamp)
}

// MinBy keeps the value with the least By, and of equals the one read first. By event time, it is first.
type MinBy[T any, K cmp.Ordered] struct{ pickBy[T, K] }

func (a *MinBy[T, K]) Add(x T, by K, stamp eventtime.Stamp) bool {
	order := cmp.Compare(by, a.By)
	return a.offerBy(x, by, stamp, order < 0 || order == 0 && stamp.Before(a.stamp))
}

func (a *MinBy[T, K]) Merge(o *MinBy[T, K]) { _ = o.seen && a.Add(o.Value, o.By, o.stamp) }

// MaxBy keeps the value with the greatest By, and of equals the one read first.
type MaxBy[T any, K cmp.Ordered] struct{ pickBy[T, K] }

func (a *MaxBy[T, K]) Add(x T, by K, stamp eventtime.Stamp) bool {
	order := cmp.Compare(by, a.By)
	return a.offerBy(x, by, stamp, order > 0 || order == 0 && stamp.Before(a.stamp))
}

func (a *MaxBy[T, K]) Merge(o *MaxBy[T, K]) { _ = o.seen && a.Add(o.Value, o.By, o.stamp) }

// Last keeps the value with the greatest By, and of equals the one read last.
type Last[T any, K cmp.Ordered] struct{ pickBy[T, K] }

func (a *Last[T, K]) Add(x T, by K, stamp eventtime.Stamp) bool {
	order := cmp.Compare(by, a.By)
	return a.offerBy(x, by, stamp, order > 0 || order == 0 && a.stamp.Before(stamp))
}

func (a *Last[T, K]) Merge(o *Last[T, K]) { _ = o.seen && a.Add(o.Value, o.By, o.stamp) }
