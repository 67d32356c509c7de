package jsongen

import (
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A mark is a required or watched field, by its path from the struct at hand.
type mark struct {
	path     []*types.Var
	required bool
	bit      uint64
}

func marksOf(o Options) (marks []mark) {
	for _, path := range o.Required {
		marks = append(marks, mark{path: path, required: true})
	}
	for i, path := range o.Watched {
		marks = append(marks, mark{path: path, bit: 1 << i})
	}
	return marks
}

func (m mark) passes(f *shape.Field) bool {
	return len(m.path) >= len(f.Path) && slices.EqualFunc(m.path[:len(f.Path)], f.Path, func(a, b *types.Var) bool { return a.Name() == b.Name() })
}

// demands is what tags and marks ask of one field.
type demands struct {
	required bool
	bits     uint64
	inside   []mark
}

func demandsOn(f *shape.Field, marks []mark) demands {
	on := demands{required: f.Tag.Required || holdsRequired(f.Type)}
	for _, m := range marks {
		if !m.passes(f) {
			continue
		}
		on.required = on.required || m.required
		if m.path = m.path[len(f.Path):]; len(m.path) > 0 && hasFields(f.Type) {
			on.inside = append(on.inside, m)
		} else {
			on.bits |= m.bit
		}
	}
	return on
}

func hasFields(t *shape.Type) bool {
	for t.Kind == shape.Pointer {
		t = t.Elem
	}
	return t.Kind == shape.Struct && !t.Unmarshaler
}

// holdsRequired reports whether leaving out a value of t would leave out a required field.
func holdsRequired(t *shape.Type) bool {
	return !t.Unmarshaler && slices.ContainsFunc(decodedFields(t), func(f *shape.Field) bool {
		return f.Tag.Required || len(EmbeddedPointers(f)) == 0 && holdsRequired(f.Type)
	})
}

func decodedFields(t *shape.Type) []*shape.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *shape.Field) bool { return f.Tag.Meta != "" })
}

// assume counts marks as present, because the decoder cannot see their fields.
func (d *decoder) assume(marks []mark) {
	for _, m := range marks {
		d.assumed |= m.bit
	}
}
