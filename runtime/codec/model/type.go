// Package model tells formats whose writers have schemas of their own where a struct keeps its values.
// Generated code builds a Type once, and each writer's schema is compiled against it into a chain of Reads.
package model

import (
	"cmp"
	"encoding"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unsafe"
)

// Kind is what a Type holds.
type Kind uint8

// The kinds of type.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Decimal // an int64 that counts 10^-Scale
	String
	Bytes
	Time
	Text // it has MarshalText or UnmarshalText
	Struct
	Pointer
	Slice
	Map
)

// A Type is a Go type with the tag options that apply to it.
type Type struct {
	Kind      Kind
	Name      string
	Size      uintptr
	Key, Elem *Type
	Fields    []Field

	Unit     time.Duration
	Scale    int
	Layout   string
	Zone     *time.Location
	Encoding string // of an integer in Protobuf: zigzag, fixed or neither

	// Add returns where the next value goes in a Pointer or Slice. For a Map that is an entry, which Put then stores.
	Add func(c *Cursor, p unsafe.Pointer) unsafe.Pointer
	Put func(p, entry unsafe.Pointer)
	// ElemOffset is where an entry has its value. Its key comes first.
	ElemOffset uintptr
	// Entries returns a Map's entries in the order of their keys.
	Entries func(p unsafe.Pointer) []unsafe.Pointer

	pointer func(unsafe.Pointer) any // to a Text
	fresh   func() unsafe.Pointer    // makes a Struct
	slot    int                      // of its slab in a Cursor
}

// A Field is a struct's field.
type Field struct {
	Name     string
	At       any // a pointer to it
	Type     *Type
	Aliases  []string
	Default  string // for records whose schema lacks it; empty if there is none
	Number   int    // in Protobuf; 0 if no tag gives one
	Required bool
	Seen     uint64 // the watched bits that it sets
	Offset   uintptr
}

// Of describes a bool, number, string, []byte or time.Time.
func Of[T any]() *Type {
	of := reflect.TypeFor[T]()
	t := &Type{Name: of.String(), Size: of.Size(), Zone: time.UTC}
	switch zero := reflect.Zero(of); {
	case zero.CanInt():
		t.Kind = Int
	case zero.CanUint():
		t.Kind = Uint
	case zero.CanFloat():
		t.Kind = Float
	default:
		t.Kind = map[reflect.Kind]Kind{reflect.Bool: Bool, reflect.String: String, reflect.Slice: Bytes, reflect.Struct: Time}[of.Kind()]
	}
	return t
}

// TextOf describes a type that reads and writes itself as text.
func TextOf[T any]() *Type {
	t := Of[T]()
	t.Kind, t.pointer = Text, func(p unsafe.Pointer) any { return (*T)(p) }
	return t
}

// In applies the option unit.
func (t *Type) In(unit time.Duration) *Type { t.Unit = unit; return t }

// Scaled applies the option decimal.
func (t *Type) Scaled(digits int) *Type {
	t.Kind, t.Scale, t.Name = Decimal, digits, "a decimal"
	return t
}

// Formatted applies the options layout and zone.
func (t *Type) Formatted(layout string, zone *time.Location) *Type {
	t.Layout, t.Zone = layout, zone
	return t
}

// Encoded applies a protobuf tag's zigzag or fixed.
func (t *Type) Encoded(how string) *Type { t.Encoding = how; return t }

// Named returns a struct for Define to fill in. Its fields can then refer to it.
func Named(name string) *Type { return &Type{Kind: Struct, Name: name} }

// Define gives a struct its fields.
func Define[T any](t *Type, fields func(*T) []Field) {
	v := new(T)
	t.Fields, t.Size = fields(v), unsafe.Sizeof(*v)
	t.fresh = func() unsafe.Pointer { return unsafe.Pointer(new(T)) }
	for i, f := range t.Fields {
		t.Fields[i].Offset = reflect.ValueOf(f.At).Pointer() - reflect.ValueOf(v).Pointer()
	}
}

// Walk visits t and every type inside it, once each.
func (t *Type) Walk(visit func(*Type)) {
	seen := map[*Type]bool{nil: true}
	var walk func(*Type)
	walk = func(t *Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		visit(t)
		walk(t.Elem)
		for _, f := range t.Fields {
			walk(f.Type)
		}
	}
	walk(t)
}

// Match pairs a struct's fields with a writer's, each of which has a name and then aliases.
// It gives the struct's field, or nil, for each of the writer's. Names come before aliases, and exact spellings before others.
func (t *Type) Match(writers [][]string, skip func(*Field) bool) []*Field {
	matched, taken := make([]*Field, len(writers)), map[*Field]bool{}
	exact := func(s string) string { return s }
	for _, rule := range []struct {
		spell   func(string) string
		aliases bool
	}{{exact, false}, {exact, true}, {fold, false}, {fold, true}} {
		free := map[string]*Field{}
		for i := range t.Fields {
			if f := &t.Fields[i]; !taken[f] && (skip == nil || !skip(f)) {
				for j, name := range append([]string{f.Name}, f.Aliases...) {
					if name = rule.spell(name); j == 0 || rule.aliases {
						free[name] = cmp.Or(free[name], f)
					}
				}
			}
		}
		for i, names := range writers {
			for j, name := range names {
				if f := free[rule.spell(name)]; f != nil && !taken[f] && matched[i] == nil && (j == 0 || rule.aliases) {
					matched[i], taken[f] = f, true
				}
			}
		}
	}
	return matched
}

// fold makes orderId, OrderID and order_id the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Identifier turns a name into one that a schema can hold.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, name)
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

func (t *Type) unmarshaler(p unsafe.Pointer) (encoding.TextUnmarshaler, bool) {
	u, ok := t.pointer(p).(encoding.TextUnmarshaler)
	return u, ok
}
