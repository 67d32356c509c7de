package agg

import (
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/state"
)

// Distinct counts different values exactly, by their key bytes. The first few cost no allocation.
type Distinct struct {
	set  *state.Set // all values, once they do not fit in few
	n    uint32     // the result, until then
	used uint8
	few  [51]byte // each value after its length
}

func (a *Distinct) Add(key string) {
	if a.set != nil {
		a.set.Add(key)
		return
	}
	for value := range a.Values {
		if value == key {
			return
		}
	}
	if rest := a.few[a.used:]; len(key) < len(rest) {
		rest[0] = byte(copy(rest[1:], key))
		a.n, a.used = a.n+1, a.used+1+rest[0]
		return
	}
	a.spill(new(state.Set))
	a.set.Add(key)
}

func (a *Distinct) spill(into *state.Set) {
	for value := range a.Values {
		into.Add(value)
	}
	a.set = into
}

// Values yields the values, each valid until the accumulator next changes.
func (a *Distinct) Values(yield func(string) bool) {
	if a.set != nil {
		a.set.All(yield)
		return
	}
	for rest := unsafe.String(&a.few[0], a.used); rest != ""; rest = rest[1+rest[0]:] {
		if !yield(rest[1 : 1+rest[0]]) {
			return
		}
	}
}

func (a *Distinct) Merge(o *Distinct) {
	switch {
	case o.set != nil && a.set != nil:
		a.set.Merge(o.set)
	case o.set != nil:
		set := new(state.Set)
		set.Merge(o.set)
		a.spill(set)
	case a.set == nil && a.n == 0:
		*a = *o
	default:
		for value := range o.Values {
			a.Add(value)
		}
	}
}

func (a *Distinct) Result() int64 {
	if a.set != nil {
		return int64(a.set.Len())
	}
	return int64(a.n)
}

// Counted returns a stand-in for n values that were counted elsewhere. It is good only for Result.
func Counted(n uint32) Distinct { return Distinct{n: n} }

func (a *Distinct) Code(c *binwire.Coder) {
	n := c.Len(int(a.Result()))
	if !c.Reading() {
		for value := range a.Values {
			binwire.String(c, &value)
		}
		return
	}
	*a = Distinct{}
	for range n {
		var value string
		binwire.String(c, &value)
		a.Add(value)
	}
}
