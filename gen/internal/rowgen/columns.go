// Package rowgen emits what turns a struct into columns, by calls to the runtime's rowwire package.
package rowgen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A Generator adds tables and their encoders to one file.
type Generator struct {
	file     *jen.File
	n        *names.Namer
	json     *jsongen.Generator
	encoders []encoder
}

// New returns a Generator that writes to file.
func New(file *jen.File, n *names.Namer, json *jsongen.Generator) *Generator {
	return &Generator{file: file, n: n, json: json}
}

// Columns returns the fields of a struct that become columns.
func Columns(t *shape.Type) []*shape.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *shape.Field) bool { return f.Column == "-" })
}

// Check says why fields cannot be the columns of a table with that key.
func Check(fields []*shape.Field, key []*shape.Field) error {
	if len(fields) == 0 {
		return errors.New(`the type has no field that becomes a column: export one, or remove a db:"-"`)
	}
	for i, f := range fields {
		for _, earlier := range fields[:i] {
			if strings.EqualFold(columnName(earlier), columnName(f)) {
				return fmt.Errorf("the fields %s and %s are both the column %s: give one another db tag", earlier.Var().Name(), f.Var().Name(), columnName(f))
			}
		}
	}
	for i, f := range key {
		switch name := f.Var().Name(); {
		case !slices.Contains(fields, f):
			return fmt.Errorf(`the key's field %s is not a column: remove its db:"-"`, name)
		case slices.Contains(key[:i], f):
			return fmt.Errorf("the key has the field %s twice: keep one", name)
		case columnType(f) == "JSON":
			return fmt.Errorf("the key's field %s is not a single value: key by text, bytes, numbers, booleans or times", name)
		}
	}
	return nil
}

// Table returns a connector.Table literal. The key is a subset of fields, and more are its further elements.
func (g *Generator) Table(fields, key []*shape.Field, more ...jen.Code) jen.Code {
	connector := func(name string) *jen.Statement { return g.n.Qual(names.Runtime+"connector", name) }
	lines := jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}
	return connector("Table").CustomFunc(lines, func(table *jen.Group) {
		table.Id("Columns").Op(":").Index().Add(connector("Column")).CustomFunc(lines, func(list *jen.Group) {
			for _, f := range fields {
				list.Values(g.Column(f)...)
			}
		})
		if len(key) > 0 {
			table.Id("Key").Op(":").Index().Int().ValuesFunc(func(list *jen.Group) {
				for _, f := range key {
					list.Lit(slices.Index(fields, f))
				}
			})
		}
		for _, element := range more {
			table.Add(element)
		}
	})
}

// Column returns the elements of a connector.Column literal.
func (g *Generator) Column(f *shape.Field) []jen.Code {
	elements := []jen.Code{jen.Id("Name").Op(":").Lit(columnName(f)), jen.Id("Type").Op(":").Add(g.n.Qual(names.Runtime+"connector", columnType(f)))}
	if columnType(f) == "Decimal" {
		elements = append(elements, jen.Id("Scale").Op(":").Lit(f.Tag.Decimal))
	}
	if f.Type.Kind == shape.Pointer || len(jsongen.EmbeddedPointers(f)) > 0 {
		elements = append(elements, jen.Id("Nullable").Op(":").True())
	}
	return elements
}

// columnName also names a field that databases leave out, since it may still key another sink.
func columnName(f *shape.Field) string {
	if f.Column == "-" {
		return f.Name
	}
	return f.Column
}

var scalarTypes = map[shape.Kind]string{
	shape.Bool: "Bool", shape.Int: "Int", shape.Uint: "Uint", shape.Float: "Float",
	shape.String: "Text", shape.Number: "Text", shape.Bytes: "Bytes", shape.Time: "Time",
}

// columnType returns the name of a connector.ColumnType.
func columnType(f *shape.Field) string {
	t, _ := pointee(f.Type)
	switch {
	case t.MarshalsText():
		return "Text"
	case t.Marshaler:
		return "JSON"
	case t.Kind == shape.Int && f.Tag.Decimal >= 0:
		return "Decimal"
	case t.Kind == shape.Array && types.Identical(t.Elem.Go, types.Typ[types.Byte]):
		return "Bytes"
	case scalarTypes[t.Kind] != "":
		return scalarTypes[t.Kind]
	}
	return "JSON"
}
