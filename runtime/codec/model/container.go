package model

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/streamgen/streamgen/runtime/codec/slab"
)

// PointerTo describes a *T.
func PointerTo[T any](elem *Type) *Type {
	t := &Type{Kind: Pointer, Name: "a pointer", Size: unsafe.Sizeof(elem), Elem: elem}
	t.Add = func(c *Cursor, p unsafe.Pointer) unsafe.Pointer {
		v := (**T)(p)
		if *v == nil {
			*v = slabOf[T](c, t).New()
		}
		return unsafe.Pointer(*v)
	}
	return t
}

// SliceOf describes a []T.
func SliceOf[T any](elem *Type) *Type {
	t := &Type{Kind: Slice, Name: "a slice", Size: unsafe.Sizeof([]T{}), Elem: elem}
	t.Add = func(c *Cursor, p unsafe.Pointer) unsafe.Pointer {
		v := (*[]T)(p)
		n := len(*v)
		if n == cap(*v) {
			*v = append(slabOf[T](c, t).Take(max(4, 2*n))[:0], *v...)
		}
		var zero T
		*v = append(*v, zero)
		return unsafe.Pointer(&(*v)[n])
	}
	return t
}

// MapOf describes a map[K]V.
func MapOf[K cmp.Ordered, V any](key, elem *Type) *Type {
	type entry struct {
		key   K
		value V
	}
	t := &Type{Kind: Map, Name: "a map", Size: unsafe.Sizeof(elem), Key: key, Elem: elem, ElemOffset: unsafe.Offsetof(entry{}.value)}
	t.Add = func(c *Cursor, _ unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(slabOf[entry](c, t).New()) }
	t.Put = func(p, from unsafe.Pointer) {
		m, e := (*map[K]V)(p), (*entry)(from)
		if *m == nil {
			*m = map[K]V{}
		}
		(*m)[e.key] = e.value
	}
	t.Entries = func(p unsafe.Pointer) (entries []unsafe.Pointer) {
		m := *(*map[K]V)(p)
		if len(m) == 0 {
			return nil
		}
		for _, k := range slices.Sorted(maps.Keys(m)) {
			entries = append(entries, unsafe.Pointer(&entry{k, m[k]}))
		}
		return entries
	}
	return t
}

func slabOf[T any](c *Cursor, t *Type) *slab.Slab[T] {
	s, ok := c.slabs[t.slot].(*slab.Slab[T])
	if !ok {
		s = &slab.Slab[T]{}
		c.slabs[t.slot] = s
	}
	return s
}

// Len returns the length of the Slice at p.
func Len(p unsafe.Pointer) int { return len(*(*[]struct{})(p)) }

// Index returns an element of the Slice at p.
func (t *Type) Index(p unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(Deref(p), uintptr(i)*t.Elem.Size)
}

// Deref returns what the Pointer at p points to.
func Deref(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) }

// IsZero reports whether the value at p is as it was before anything was stored in it.
func (t *Type) IsZero(p unsafe.Pointer) bool {
	return !slices.ContainsFunc(unsafe.Slice((*byte)(p), t.Size), func(b byte) bool { return b != 0 })
}
