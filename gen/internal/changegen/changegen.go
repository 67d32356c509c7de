// Package changegen emits what the runtime's debezium package needs to know of a table's type.
package changegen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

const runtime = names.Runtime + "codec/debezium"

var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

// Decoder returns the type of a debezium.Decoder for a table with that key, and a new value of it.
func Decoder(n *names.Namer, json *jsongen.Generator, t *shape.Type, key [][]*types.Var, needs shape.Needs) (typ, value jen.Code) {
	isKey := func(f *shape.Field) bool {
		return slices.ContainsFunc(key, func(path []*types.Var) bool { return shape.Mark{Path: path}.Passes(f) })
	}
	keyOnly := *t
	keyOnly.Fields = slices.DeleteFunc(t.Decoded(), func(f *shape.Field) bool { return !isKey(f) })
	columns := jen.Index().Add(n.Qual(runtime, "Column")).CustomFunc(lines, func(list *jen.Group) {
		for _, f := range t.Decoded() {
			list.Add(column(n, json, f, isKey(f)))
		}
	})
	typ = n.Qual(runtime, "Decoder").Types(n.Type(t.Go))
	return typ, jen.Add(typ).CustomFunc(lines, func(fields *jen.Group) {
		fields.Id("Columns").Op(":").Add(columns)
		fields.Id("Row").Op(":").New(jen.Id(json.Decoder(t, needs))).Dot("decode")
		fields.Id("Key").Op(":").New(jen.Id(json.Decoder(&keyOnly, needs))).Dot("decode")
		if needs.Keep {
			fields.Id("Keep").Op(":").True()
		}
	})
}

var kinds = map[shape.Kind]string{
	shape.Bool: "Bool", shape.Int: "Integer", shape.Uint: "Integer", shape.Float: "Float", shape.Number: "Float", shape.Time: "Time",
	shape.Struct: "Nested", shape.Slice: "Nested", shape.Array: "Nested", shape.Map: "Nested",
}

func column(n *names.Namer, json *jsongen.Generator, f *shape.Field, isKey bool) jen.Code {
	t := f.Type
	for t.Kind == shape.Pointer {
		t = t.Elem
	}
	kind := kinds[t.Kind]
	switch {
	case t.Unmarshaler || f.Quoted:
		kind = ""
	case kind == "Integer" && f.Tag.Decimal >= 0:
		kind = "Decimal"
	}
	return jen.ValuesFunc(func(c *jen.Group) {
		c.Id("Name").Op(":").Lit(f.Name)
		if kind != "" {
			c.Id("Kind").Op(":").Add(n.Qual(runtime, kind))
		}
		if isKey {
			c.Id("Key").Op(":").True()
		}
		switch {
		case kind == "Decimal":
			c.Id("Scale").Op(":").Lit(f.Tag.Decimal)
		case kind == "" || kind == "Nested":
		case f.Tag.Unit != 0:
			c.Id("Unit").Op(":").Add(json.Unit(f.Tag.Unit))
		case f.Tag.Layout != "":
			c.Id("Layout").Op(":").Lit(f.Tag.Layout)
		}
	})
}
