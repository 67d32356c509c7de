// Package deep gives a value memory of its own, so that whoever made it may reuse theirs.
// A type is studied once, and copies are cut from blocks, so most values cost no allocation.
package deep

import (
	"errors"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/state"
)

const (
	maxDepth   = 1000
	blockBytes = 2 << 10 // a copy that is kept holds on to its whole block
)

var errTooDeep = errors.New("it is nested over 1,000 deep, or points to itself")

// A Copier copies values of one type, for one goroutine at a time.
//
// It shares what cannot safely be copied: functions, channels, interfaces with methods, pointers to what holds a lock,
// and the unexported pointers, maps and interfaces of other packages' types.
type Copier[T any] struct {
	planner
	own step
}

// New returns a Copier. Strings need copying only if they may borrow from a buffer.
func New[T any](copyStrings bool) *Copier[T] {
	t := reflect.TypeFor[T]()
	c := &Copier[T]{planner: planner{home: t.PkgPath(), copyStrings: copyStrings, plans: map[reflect.Type]*step{}}}
	c.own = *c.plan(t)
	return c
}

// Own replaces all that v points to with copies.
func (c *Copier[T]) Own(v *T) error {
	if c.own == nil {
		return nil
	}
	if c.own(unsafe.Pointer(v)); c.tooDeep {
		c.tooDeep = false
		return errTooDeep
	}
	return nil
}

// A step is Own for one type. It is nil if a plain copy shares nothing.
type step func(v unsafe.Pointer)

type planner struct {
	home        string // the package of the Copier's type
	copyStrings bool
	plans       map[reflect.Type]*step
	keeper      state.Keeper
	depth       int
	tooDeep     bool
}

// plan returns a pointer, since the step of a recursive type is needed before it is known.
func (p *planner) plan(t reflect.Type) *step {
	if p.plans[t] == nil {
		s := new(step)
		p.plans[t] = s
		*s = func(v unsafe.Pointer) { (*s)(v) }
		*s = p.build(t)
	}
	return p.plans[t]
}

func (p *planner) build(t reflect.Type) step {
	switch kind := t.Kind(); {
	case kind == reflect.String && p.copyStrings:
		return func(v unsafe.Pointer) { *(*string)(v) = p.keeper.Keep(*(*string)(v)) }
	case kind == reflect.Struct && t != reflect.TypeFor[time.Time]():
		return p.fields(t)
	case kind == reflect.Array && *p.plan(t.Elem()) != nil:
		each, size, n := p.plan(t.Elem()), t.Elem().Size(), t.Len()
		return func(v unsafe.Pointer) { p.descend(*each, v, size, n) }
	case kind == reflect.Pointer && t != reflect.TypeFor[*time.Location]() && !holdsLock(t.Elem()):
		clone := p.cloner(t.Elem())
		return func(v unsafe.Pointer) {
			if pointer := (*unsafe.Pointer)(v); *pointer != nil {
				*pointer = clone(*pointer, 1)
			}
		}
	case kind == reflect.Slice:
		clone := p.cloner(t.Elem())
		return func(v unsafe.Pointer) {
			if s := (*slice)(v); s.data != nil {
				s.data, s.cap = clone(s.data, s.len), s.len
			}
		}
	case kind == reflect.Map:
		return func(v unsafe.Pointer) { p.ownMap(reflect.NewAt(t, v).Elem()) }
	case kind == reflect.Interface && t.NumMethod() == 0:
		return func(v unsafe.Pointer) {
			if held := (*any)(v); *held != nil {
				*held = p.copyOf(reflect.ValueOf(*held)).Interface()
			}
		}
	}
	return nil
}

// holdsLock is go vet's test for a value that must not be copied, such as a sync.WaitGroup or an sql.DB.
// It does not look into arrays, since an empty one of locks only marks a type, as in protobuf messages.
func holdsLock(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if holdsLock(f.Type) {
			return true
		}
	}
	return reflect.PointerTo(t).Implements(reflect.TypeFor[sync.Locker]())
}

// slice is how Go lays out any slice.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

func (p *planner) fields(t reflect.Type) step {
	type part struct {
		offset uintptr
		own    step
	}
	var parts []part
	for f := range t.Fields() {
		kind := f.Type.Kind()
		if !f.IsExported() && f.PkgPath != p.home && !f.Anonymous && (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Interface) {
			continue
		}
		if own := *p.plan(f.Type); own != nil {
			parts = append(parts, part{f.Offset, own})
		}
	}
	if parts == nil {
		return nil
	}
	return func(v unsafe.Pointer) {
		for _, part := range parts {
			part.own(unsafe.Add(v, part.offset))
		}
	}
}

// cloner returns a function that copies n values in a row.
func (p *planner) cloner(t reflect.Type) func(from unsafe.Pointer, n int) unsafe.Pointer {
	each, size, sliceType := p.plan(t), t.Size(), reflect.SliceOf(t)
	// reflect sees these two through pointers, since a Value made from a slice itself costs an allocation.
	var source, free slice
	sourceValue, freeValue := reflect.NewAt(sliceType, unsafe.Pointer(&source)).Elem(), reflect.NewAt(sliceType, unsafe.Pointer(&free)).Elem()
	return func(from unsafe.Pointer, n int) unsafe.Pointer {
		if free.len <= n { // one is left over, so that free never points past its block
			room := max(n, blockBytes/int(size+1)) + 1
			freeValue.Set(reflect.MakeSlice(sliceType, room, room))
		}
		source = slice{from, n, n}
		reflect.Copy(freeValue, sourceValue)
		to := free.data
		source, free = slice{}, slice{unsafe.Add(to, uintptr(n)*size), free.len - n, free.len - n}
		p.descend(*each, to, size, n)
		return to
	}
}

// descend takes a step for each of n values in a row.
func (p *planner) descend(own step, first unsafe.Pointer, size uintptr, n int) {
	if own == nil {
		return
	}
	p.depth++
	p.tooDeep = p.tooDeep || p.depth > maxDepth
	for i := 0; i < n && !p.tooDeep; i++ {
		own(unsafe.Add(first, uintptr(i)*size))
	}
	p.depth--
}

func (p *planner) copyOf(v reflect.Value) reflect.Value {
	own := *p.plan(v.Type())
	if own == nil {
		return v
	}
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	p.descend(own, clone.UnsafePointer(), 0, 1)
	return clone.Elem()
}

func (p *planner) ownMap(m reflect.Value) {
	if m.IsNil() {
		return
	}
	clone := reflect.MakeMapWithSize(m.Type(), m.Len())
	for key, value := range m.Seq2() {
		clone.SetMapIndex(p.copyOf(key), p.copyOf(value))
	}
	m.Set(clone)
}
