package agg

import "github.com/streamgen/streamgen/runtime/codec/binwire"

// User holds the user's own accumulator. Its Merge and Result never meet one that has seen nothing,
// and its Merge gets a copy, which it is free to keep or change.
type User[T any] struct {
	value T
	seen  bool
}

// Open returns the value, to add to it or merge into it.
func (a *User[T]) Open() *T {
	a.seen = true
	return &a.value
}

// Take begins a merge. It returns a copy of the other's value, and whether that is still to be merged into this one's.
// code makes the copy, and is nil if assigning a T shares no memory that can change.
func (a *User[T]) Take(o *User[T], code binwire.Func[T]) (part T, left bool) {
	if !o.seen {
		return part, false
	}
	if part = o.value; code != nil {
		part = binwire.Clone(part, code)
	}
	if a.seen {
		return part, true
	}
	a.value, a.seen = part, true
	return part, false
}

func (a *User[T]) Seen() bool { return a.seen }

// ResultOf returns what the user's Result method gives, or zero if there were no values.
func ResultOf[T, R any](a *User[T], result func(*T) R) (r R) {
	if a.seen {
		return result(&a.value)
	}
	return r
}

func (a *User[T]) Code(c *binwire.Coder, value binwire.Func[T]) {
	if binwire.Bool(c, &a.seen); a.seen {
		value(c, &a.value)
	}
}
