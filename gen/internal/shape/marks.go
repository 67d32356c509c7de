package shape

import (
	"go/types"
	"slices"
)

// Needs are what a job asks of a decoder. A path lists struct fields from the record's type down,
// embedded ones included. One that is not read from the record's value counts as always present.
type Needs struct {
	Required [][]*types.Var // a record in which one is absent or null is invalid
	Watched  [][]*types.Var // at most 64; bit i of seen is set if Watched[i] was present and not null
	Keep     bool           // what is decoded stays valid for as long as data is left alone
}

// A Mark is a required or watched field, by its path from the struct at hand.
type Mark struct {
	Path     []*types.Var
	Required bool
	Bit      uint64
}

// Marks returns the marks on the record's own struct.
func (n Needs) Marks() (marks []Mark) {
	for _, path := range n.Required {
		marks = append(marks, Mark{Path: path, Required: true})
	}
	for i, path := range n.Watched {
		marks = append(marks, Mark{Path: path, Bit: 1 << i})
	}
	return marks
}

// Passes reports whether the mark is on f or inside it.
func (m Mark) Passes(f *Field) bool {
	return len(m.Path) >= len(f.Path) && slices.EqualFunc(m.Path[:len(f.Path)], f.Path, func(a, b *types.Var) bool { return a.Name() == b.Name() })
}

// Demands is what tags and marks ask of one field.
type Demands struct {
	Required bool
	Bits     uint64 // to set in seen if it is present
	Inside   []Mark // on its own fields
}

// Demands returns what is asked of f, given the marks on its struct.
func (f *Field) Demands(marks []Mark) Demands {
	on := Demands{Required: f.Tag.Required || f.Type.holdsRequired()}
	for _, m := range marks {
		if !m.Passes(f) {
			continue
		}
		on.Required = on.Required || m.Required
		if m.Path = m.Path[len(f.Path):]; len(m.Path) > 0 && f.Type.hasFields() {
			on.Inside = append(on.Inside, m)
		} else {
			on.Bits |= m.Bit
		}
	}
	return on
}

func (t *Type) hasFields() bool {
	for t.Kind == Pointer {
		t = t.Elem
	}
	return t.Kind == Struct && !t.Unmarshaler
}

// holdsRequired reports whether leaving out a value of t would leave out a required field.
func (t *Type) holdsRequired() bool {
	return !t.Unmarshaler && slices.ContainsFunc(t.Decoded(), func(f *Field) bool {
		return f.Tag.Required || !f.IsBehindPointer() && f.Type.holdsRequired()
	})
}

// IsBehindPointer reports whether f is promoted through an embedded pointer.
func (f *Field) IsBehindPointer() bool {
	return slices.ContainsFunc(f.Path[:len(f.Path)-1], func(v *types.Var) bool { return isPointer(v.Type()) })
}

// Decoded returns the fields that are read from a record's value.
func (t *Type) Decoded() []*Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *Field) bool { return f.Tag.Meta != "" })
}

// Assumed returns the bits of the marks that no decoded field of t sets, which count as present.
func (t *Type) Assumed(marks []Mark) (bits uint64) {
	for _, m := range marks {
		if !slices.ContainsFunc(t.Decoded(), m.Passes) {
			bits |= m.Bit
		}
	}
	return bits
}
