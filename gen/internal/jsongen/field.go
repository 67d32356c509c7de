package jsongen

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// ValueEncoder is Encoder for a value of any type, in a field with that tag.
func (g *Generator) ValueEncoder(t *shape.Type, tag shape.Tag) (funcName string) {
	return g.encoder(withTag(t, tag))
}

// Select spells the field at path in an encoder's parameter v.
func (g *Generator) Select(path []*types.Var) *jen.Statement { return g.field(path).value() }

// EmbeddedPointers returns the prefixes of f's path that end in a pointer.
func EmbeddedPointers(f *shape.Field) (paths [][]*types.Var) {
	for i, step := range f.Path[:len(f.Path)-1] {
		if _, ok := step.Type().Underlying().(*types.Pointer); ok {
			paths = append(paths, f.Path[:i+1])
		}
	}
	return paths
}
