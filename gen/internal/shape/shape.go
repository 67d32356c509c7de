// Package shape describes how Go types look on the wire, whatever the format.
package shape

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/streamgen/streamgen/spec/diag"
)

// Kind is the structure of a type.
type Kind int

// The kinds of type.
const (
	Invalid Kind = iota // cannot be on the wire
	Bool
	Int // signed, of any size
	Uint
	Float
	String
	Number // json.Number
	Bytes  // []byte
	Time   // time.Time
	Struct
	Pointer
	Slice
	Array
	Map
	Any // an interface
)

// Type is a Go type as it is read and written. Recursive types make cycles.
type Type struct {
	Go     types.Type
	Kind   Kind
	Elem   *Type    // of a Pointer, Slice, Array or Map
	Fields []*Field // of a Struct, in declaration order, with embedded structs flattened

	// The type has its own JSON or text methods, which come before its Kind. Never set for a Time.
	Marshaler, Unmarshaler bool
}

// Field is a struct field that is on the wire or is filled from the record.
type Field struct {
	Path   []*types.Var // through embedded structs; the last is the field
	Name   string       // in JSON and CSV
	Column string       // in a database; "-" if it is left out
	Type   *Type
	Tag    Tag
	Tags   reflect.StructTag // as written, for formats with a tag of their own

	OmitEmpty, OmitZero bool
	Quoted              bool // the json option "string" applies
	Hidden              bool // a meta field with no JSON name, such as one tagged json:"-"
}

// Var returns the field's declaration.
func (f *Field) Var() *types.Var { return f.Path[len(f.Path)-1] }

// Leaf returns what is inside all of t's pointers, slices, arrays and maps.
func (t *Type) Leaf() *Type {
	for seen := map[*Type]bool{}; t.Elem != nil && !seen[t]; t = t.Elem {
		seen[t] = true
	}
	return t
}

// A Set holds the shapes of one package's types.
type Set struct {
	fset     *token.FileSet
	pkg      *types.Package
	mistakes *diag.List
	reported map[diag.Diagnostic]bool

	named     typeutil.Map // equal instances of a generic type are not always one pointer
	unnamed   map[types.Type]*Type
	unchecked []*Type
	tags      map[*types.Var]Tag
	fields    map[*types.Var][]*Field
}

// NewSet returns a Set for code generated into pkg. It adds what is wrong with a type to mistakes.
func NewSet(fset *token.FileSet, pkg *types.Package, mistakes *diag.List) *Set {
	return &Set{
		fset: fset, pkg: pkg, mistakes: mistakes,
		reported: map[diag.Diagnostic]bool{},
		unnamed:  map[types.Type]*Type{},
		tags:     map[*types.Var]Tag{},
		fields:   map[*types.Var][]*Field{},
	}
}

// Of returns the shape of t. Each bad tag or unsupported field is reported once.
func (s *Set) Of(t types.Type) *Type {
	shape := s.build(t)
	// Checks wait until now, when the parts of recursive types are complete.
	for _, owner := range s.unchecked {
		for _, f := range owner.Fields {
			s.check(owner, f)
		}
	}
	s.unchecked = nil
	return shape
}

// TagOf returns the stream tag of a field of any type that Of has seen.
func (s *Set) TagOf(field *types.Var) Tag {
	if tag, ok := s.tags[field.Origin()]; ok {
		return tag
	}
	return NoTag
}

// TagAt returns the stream tag of the field that path leads to from a struct, which need not be on the wire.
func (s *Set) TagAt(t types.Type, path []*types.Var) Tag {
	field := path[len(path)-1]
	if len(path) > 1 {
		t = path[len(path)-2].Type()
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	owner := t.Underlying().(*types.Struct)
	i := slices.IndexFunc(slices.Collect(owner.Fields()), func(v *types.Var) bool { return v.Id() == field.Id() })
	return s.parseTag(field, reflect.StructTag(owner.Tag(i)))
}

// FieldOf returns a field of any type that Of has seen, or nil if it is not on the wire.
// Its Path starts at the first struct that was seen to hold it.
func (s *Set) FieldOf(field *types.Var) *Field {
	for _, f := range s.fields[field.Origin()] {
		if types.Identical(f.Var().Type(), field.Type()) {
			return f
		}
	}
	return nil
}

func (s *Set) build(t types.Type) *Type {
	t = types.Unalias(t)
	if known, ok := s.unnamed[t]; ok {
		return known
	}
	shape := &Type{Go: t}
	if _, ok := t.(*types.Named); !ok {
		s.unnamed[t] = shape
	} else if known, ok := s.named.At(t).(*Type); ok {
		return known
	} else {
		s.named.Set(t, shape)
	}

	if shape.Kind = kindOf(t); shape.Kind == Time {
		return shape
	}
	shape.Marshaler = marshals(t, "MarshalJSON") || marshals(t, "MarshalText")
	shape.Unmarshaler = unmarshals(t, "UnmarshalJSON") || unmarshals(t, "UnmarshalText")
	switch shape.Kind {
	case Struct:
		shape.Fields = s.fieldsOf(t)
		s.unchecked = append(s.unchecked, shape)
	case Pointer, Slice, Array, Map:
		shape.Elem = s.build(t.Underlying().(interface{ Elem() types.Type }).Elem())
	}
	return shape
}

func (s *Set) report(field *types.Var, cause, fix string) {
	pos := s.fset.Position(field.Pos())
	d := diag.Diagnostic{
		Pos:   diag.Pos{File: pos.Filename, Line: pos.Line, Column: pos.Column},
		Width: len([]rune(field.Name())),
		Path:  field.Name(),
		Cause: cause,
		Fix:   fix,
	}
	if !s.reported[d] {
		s.reported[d] = true
		s.mistakes.Add(d)
	}
}
