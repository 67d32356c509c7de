package jsonwire

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
)

// Pointer decodes a value into one from slab, or null as nil.
func Pointer[P ~*E, E any](r *Reader, i int, p *P, slab *Slab[E], read func(int, *E) int) int {
	if r.IsNull(i) {
		*p = nil
		return r.literal(i, "null")
	}
	if *p == nil {
		*p = slab.New()
	}
	return read(i, *p)
}

// Slice decodes an array into elements from slab.
func Slice[S ~[]E, E any](r *Reader, i int, p *S, slab *Slab[E], read func(int, *E) int) int {
	if r.at(i) != '[' {
		*p = nil
		return r.nullOr(i, "an array")
	}
	s := (*p)[:0] // as in encoding/json, a repeated member decodes over the earlier one
	i, more := r.element(i, true)
	for ; more; i, more = r.element(i, false) {
		n := len(s)
		if n == cap(s) {
			room := slab.Take(max(4, 2*n))
			clear(room[copy(room, s):])
			s = room
		}
		s = s[:n+1]
		if i = read(i, &s[n]); i > len(r.text) {
			return r.failIn(indexName(n))
		}
	}
	if *p = s; len(s) == 0 {
		*p = S{}
	}
	return i
}

// Array decodes an array into elems. Extra values are dropped, and missing ones are zero.
func Array[E any](r *Reader, i int, elems []E, read func(int, *E) int) int {
	if r.at(i) != '[' {
		return r.nullOr(i, "an array")
	}
	n := 0
	i, more := r.element(i, true)
	for ; more; i, more = r.element(i, false) {
		if n < len(elems) {
			i = read(i, &elems[n])
		} else {
			i = r.Skip(i)
		}
		if i > len(r.text) {
			return r.failIn(indexName(n))
		}
		n++
	}
	clear(elems[min(n, len(elems)):])
	return i
}

// Map decodes an object into a map.
func Map[M ~map[K]E, K comparable, E any](r *Reader, i int, p *M, read func(int, *E) int) int {
	if r.at(i) != '{' {
		*p = nil
		return r.nullOr(i, "an object")
	}
	if *p == nil {
		*p = M{}
	}
	type entry struct {
		key  K
		elem E
	}
	e := new(entry)
	for opens := true; ; opens = false {
		name, field, start := r.member(i, opens)
		if field == End {
			return start
		}
		*e = entry{}
		if i = read(start, &e.elem); i > len(r.text) {
			return r.failIn(keyName(name))
		}
		if err := parseKey(name, &e.key); err != nil {
			return r.fail(InField(keyName(name), err))
		}
		(*p)[e.key] = e.elem
	}
}

func parseKey(name string, p any) error {
	if _, ok := p.(encoding.TextUnmarshaler); ok {
		return json.Unmarshal(AppendString(nil, name), p)
	}
	switch key := reflect.ValueOf(p).Elem(); {
	case key.Kind() == reflect.String:
		key.SetString(name)
	case key.CanInt():
		n, err := strconv.ParseInt(name, 10, key.Type().Bits())
		key.SetInt(n)
		return err
	case key.CanUint():
		n, err := strconv.ParseUint(name, 10, key.Type().Bits())
		key.SetUint(n)
		return err
	default:
		return &json.UnsupportedTypeError{Type: key.Type()}
	}
	return nil
}

// Unmarshal leaves a value to encoding/json. It hands over a copy, which an unmarshaler may keep.
func Unmarshal(r *Reader, i int, p any) int {
	end := r.Skip(i)
	if end > len(r.text) {
		return end
	}
	if err := json.Unmarshal([]byte(r.text[i:end]), p); err != nil {
		return r.fail(err)
	}
	return end
}
