// Package modelgen emits the descriptions of structs by which the runtime reads and writes Avro and Protobuf.
package modelgen

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// Handles reports whether a format of the spec is one that this package describes structs for.
func Handles(format string) bool { return format == "avro" || format == "protobuf" }

// A description is the state of one function while it is emitted.
type description struct {
	n        *names.Namer
	json     *jsongen.Generator
	format   string
	reading  bool
	structs  map[*shape.Type]jen.Code // those that no mark singles out
	taken    map[string]int           // their names
	declared []jen.Code
	defined  []jen.Code
	assumed  uint64
}

// Format emits a function that describes t, and returns an expression for the connector.Format. Needs is nil for a sink.
func Format(file *jen.File, n *names.Namer, json *jsongen.Generator, format, owner string, t *shape.Type, needs *shape.Needs) jen.Code {
	d := &description{n: n, json: json, format: format, reading: needs != nil, structs: map[*shape.Type]jen.Code{}, taken: map[string]int{}}
	var marks []shape.Mark
	if needs != nil {
		marks = needs.Marks()
	}
	root := d.structure(t, marks)
	name := n.Global("describe" + names.Exported(owner))
	body := append(append(d.declared, d.defined...), jen.Return(d.model("RecordOf").Call(root, mask(d.assumed))))
	file.Commentf("%s says where the values of %s are.", name, owner)
	file.Func().Id(name).Params().Op("*").Add(d.model("Record")).Block(body...).Line()
	return n.Qual(names.Runtime+"codec/"+format, "Format").Call(jen.Id(name).Call())
}

func (d *description) model(name string) *jen.Statement {
	return d.n.Qual(names.Runtime+"codec/model", name)
}

func mask(bits uint64) jen.Code { return jen.Id(fmt.Sprintf("%#b", bits)) }

func fieldsOf(t *shape.Type, reading bool) (fields []*shape.Field) {
	for _, f := range t.Fields {
		if !f.Hidden && (!reading || f.Tag.Meta == "") {
			fields = append(fields, f)
		}
	}
	return fields
}

func (d *description) structure(t *shape.Type, marks []shape.Mark) jen.Code {
	if known := d.structs[t]; known != nil && len(marks) == 0 {
		return known
	}
	name := d.schemaName(t)
	variable := d.n.Local(names.Unexported(name) + "Type")
	if len(marks) == 0 {
		d.structs[t] = variable
	}
	d.assumed |= t.Assumed(marks)
	d.declared = append(d.declared, jen.Add(variable).Op(":=").Add(d.model("Named")).Call(jen.Lit(name)))
	fields := jen.Index().Add(d.model("Field")).CustomFunc(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, func(list *jen.Group) {
		for _, f := range fieldsOf(t, d.reading) {
			list.Values(d.field(f, marks)...)
		}
	})
	list := jen.Func().Params(d.n.Local("v").Op("*").Add(d.n.Type(t.Go))).Index().Add(d.model("Field")).Block(jen.Return(fields))
	d.defined = append(d.defined, d.model("Define").Call(variable, list))
	return variable
}

// schemaName returns a name that no other struct of the description has.
func (d *description) schemaName(t *shape.Type) string {
	name := "Struct"
	if named, ok := t.Go.(*types.Named); ok {
		name = names.Exported(named.Obj().Name())
		if d.format == "protobuf" && strings.HasPrefix(named.Obj().Pkg().Path(), "google.golang.org/protobuf/types/known/") {
			name = "google.protobuf." + name
		}
	}
	if d.taken[name]++; d.taken[name] > 1 {
		name += "_" + strconv.Itoa(d.taken[name])
	}
	return name
}

func (d *description) field(f *shape.Field, marks []shape.Mark) (parts []jen.Code) {
	add := func(key string, value jen.Code) { parts = append(parts, jen.Id(key).Op(":").Add(value)) }
	o, _ := optionsOf(f, d.format)
	on := f.Demands(marks)
	add("Name", jen.Lit(o.name))
	add("At", jen.Op("&").Add(d.json.Select(f.Path)))
	add("Type", d.of(f.Type, f, o.encoding, on.Inside))
	if len(o.aliases) > 0 {
		add("Aliases", jen.Index().String().ValuesFunc(func(g *jen.Group) {
			for _, alias := range o.aliases {
				g.Lit(alias)
			}
		}))
	}
	if o.fallback != "" && d.reading {
		add("Default", jen.Lit(o.fallback))
	}
	if o.number != 0 {
		add("Number", jen.Lit(o.number))
	}
	if on.Required && d.reading {
		add("Required", jen.True())
	}
	if on.Bits != 0 {
		add("Seen", mask(on.Bits))
	}
	return parts
}

var units = map[time.Duration]string{time.Second: "Second", time.Millisecond: "Millisecond", time.Microsecond: "Microsecond", time.Nanosecond: "Nanosecond"}

// of describes t, which is f's type or one inside it.
func (d *description) of(t *shape.Type, f *shape.Field, encoding string, marks []shape.Mark) jen.Code {
	switch {
	case t.IsText():
		for _, m := range marks {
			d.assumed |= m.Bit
		}
		return d.model("TextOf").Types(d.n.Type(t.Go)).Call()
	case t.Kind == shape.Struct:
		return d.structure(t, marks)
	case t.Kind == shape.Pointer:
		return d.model("PointerTo").Types(d.n.Type(t.Elem.Go)).Call(d.of(t.Elem, f, encoding, marks))
	case t.Kind == shape.Slice:
		return d.model("SliceOf").Types(d.n.Type(t.Elem.Go)).Call(d.of(t.Elem, f, encoding, marks))
	case t.Kind == shape.Map:
		key := d.n.Type(t.Go.Underlying().(*types.Map).Key())
		return d.model("MapOf").Types(key, d.n.Type(t.Elem.Go)).Call(
			d.encoded(d.model("Of").Types(key).Call(), encodingOf(f.Tags.Get("protobuf_key"))),
			d.of(t.Elem, f, encodingOf(f.Tags.Get("protobuf_val")), marks))
	}
	leaf := d.model("Of").Types(d.n.Type(t.Go)).Call()
	switch tag := f.Tag; {
	case tag.Unit != 0:
		leaf.Dot("In").Call(d.n.Qual("time", units[tag.Unit]))
	case tag.Decimal >= 0:
		leaf.Dot("Scaled").Call(jen.Lit(tag.Decimal))
	case tag.Layout != "" || tag.Zone != "":
		leaf.Dot("Formatted").Call(jen.Lit(tag.Layout), d.json.Zone(tag.Zone))
	}
	if t.Kind == shape.Int || t.Kind == shape.Uint {
		return d.encoded(leaf, encoding)
	}
	return leaf
}

func (d *description) encoded(leaf *jen.Statement, encoding string) jen.Code {
	if encoding != "" && d.format == "protobuf" {
		leaf.Dot("Encoded").Call(jen.Lit(encoding))
	}
	return leaf
}
