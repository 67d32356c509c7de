// Package csvgen emits CSV decoders and encoders, which call the runtime's csvwire package.
// A value that is not a scalar is JSON in its cell, and is left to jsongen.
package csvgen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A Generator adds decoders and encoders to one file.
type Generator struct {
	file *jen.File
	n    *names.Namer
	json *jsongen.Generator
}

// New returns a Generator that writes to file.
func New(file *jen.File, n *names.Namer, json *jsongen.Generator) *Generator {
	return &Generator{file, n, json}
}

func (g *Generator) wire(name string) *jen.Statement {
	return g.n.Qual(names.Runtime+"codec/csvwire", name)
}

func (g *Generator) scalar(name string) *jen.Statement {
	return g.n.Qual(names.Runtime+"codec/scalar", name)
}

// cellOf returns the type that f's cell holds, and whether f points to that.
func cellOf(f *shape.Field) (t *shape.Type, isPointer bool) {
	if f.Type.Kind == shape.Pointer {
		return f.Type.Elem, true
	}
	return f.Type, false
}

func pointee(v *types.Var) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

// Written returns the fields of t that a sink gives a column.
func Written(t *shape.Type) []*shape.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *shape.Field) bool { return f.Hidden })
}
