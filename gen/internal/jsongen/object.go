package jsongen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// readObject emits the loop over an object's members.
func (d *decoder) readObject(b *jen.Group, t *shape.Type, marks []mark) {
	i, m, has := d.n.Local("i"), d.n.Local("m"), d.n.Local("has")
	fields := decodedFields(t)
	d.assume(slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return slices.ContainsFunc(fields, m.passes) }))
	layout := d.member(names.Unexported(title(t)) + "Layout")
	d.state = append(d.state, jen.Id(layout).Add(d.wire("Layout")))

	var cases, checks []jen.Code
	for index, f := range fields {
		on := demandsOn(f, marks)
		var body []jen.Code
		if f.Quoted {
			body = append(body, jen.Add(i).Op("=").Add(d.r()).Dot("EnterQuotes").Call(i))
		}
		present := jen.Op("!").Add(d.r()).Dot("IsNull").Call(i)
		if on.required {
			flag := jen.Add(has).Index(jen.Lit(len(checks)))
			body = append(body, jen.Add(flag).Op("=").Add(present))
			checks = append(checks, jen.If(jen.Op("!").Add(flag)).Block(jen.Return(d.r().Dot("Missing").Call(jen.Lit(f.Name)))))
		}
		if on.bits != 0 {
			body = append(body, jen.If(present).Block(d.own("seen").Op("|=").Add(bits(on.bits))))
		}
		body = append(body, d.readField(f, on.inside)...)
		if f.Quoted {
			body = append(body, jen.Add(i).Op("=").Add(d.r()).Dot("LeaveQuotes").Call(i))
		}
		cases = append(cases, jen.Case(jen.Lit(index)).Block(body...))
	}
	cases = append(cases,
		jen.Case(d.wire("End")).Block(append(checks, jen.Return(i))...),
		jen.Default().Block(jen.Add(i).Op("=").Add(d.r()).Dot("Skip").Call(i)),
	)

	if len(checks) > 0 {
		b.Var().Add(has).Index(jen.Lit(len(checks))).Bool()
	}
	b.Add(m).Op(":=").Add(d.own(layout)).Dot("Start").Call(d.namesOf(t))
	b.For().Block(
		jen.List(m, i).Op("=").Add(d.r()).Dot("Next").Call(m, i),
		jen.Switch(jen.Add(m).Dot("Field")).Block(cases...),
	)
}

func (d *decoder) readField(f *shape.Field, marks []mark) (body []jen.Code) {
	for _, path := range embeddedPointers(f) {
		embedded := path[len(path)-1]
		slab := d.slab(embedded.Type().Underlying().(*types.Pointer).Elem(), embedded.Name())
		body = append(body, jen.If(d.field(path).value().Op("==").Nil()).Block(
			d.field(path).value().Op("=").Add(slab).Dot("New").Call(),
		))
	}
	return append(body, d.n.Local("i").Op("=").Add(d.read(withTag(f.Type, f.Tag), d.field(f.Path), marks)))
}

// namesOf returns the variable that lists the JSON names of t's decoded fields.
func (g *Generator) namesOf(t *shape.Type) jen.Code {
	if g.fieldNames[t] == "" {
		g.fieldNames[t] = g.n.Global(names.Unexported(title(t)) + "Fields")
		g.file.Var().Id(g.fieldNames[t]).Op("=").Index().String().ValuesFunc(func(list *jen.Group) {
			for _, f := range decodedFields(t) {
				list.Lit(f.Name)
			}
		}).Line()
	}
	return jen.Id(g.fieldNames[t])
}
