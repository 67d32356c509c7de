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
	i, m, has, got := d.n.Local("i"), d.n.Local("m"), d.n.Local("has"), d.n.Local("got")
	fields := decodedFields(t)
	d.assume(slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return slices.ContainsFunc(fields, m.passes) }))
	layout := d.member(names.Unexported(title(t)) + "Layout")
	d.state = append(d.state, jen.Id(layout).Add(d.wire("Layout")))

	var cases, atEnd []jen.Code
	flags := 0
	for index, f := range fields {
		on := demandsOn(f, marks)
		var body []jen.Code
		if f.Quoted {
			body = append(body, jen.Add(i).Op("=").Add(d.r()).Dot("EnterQuotes").Call(i))
		}
		present := jen.Op("!").Add(d.r()).Dot("IsNull").Call(i)
		missing := jen.Return(d.r().Dot("Missing").Call(jen.Lit(f.Name)))
		see := d.own("seen").Op("|=").Add(bits(on.bits))
		if isPlain(f, index) { // Next may store it, so its presence is known only from got
			bit := jen.Lit(1).Op("<<").Lit(index)
			if on.required || on.bits != 0 {
				body = append(body, jen.If(present).Block(jen.Add(got).Op("|=").Add(bit)))
			}
			if on.required {
				atEnd = append(atEnd, jen.If(jen.Add(got).Op("&").Parens(bit).Op("==").Lit(0)).Block(missing))
			}
			if on.bits != 0 {
				atEnd = append(atEnd, jen.If(jen.Add(got).Op("&").Parens(bit).Op("!=").Lit(0)).Block(see))
			}
		} else {
			if on.required {
				flag := jen.Add(has).Index(jen.Lit(flags))
				flags++
				body = append(body, jen.Add(flag).Op("=").Add(present))
				atEnd = append(atEnd, jen.If(jen.Op("!").Add(flag)).Block(missing))
			}
			if on.bits != 0 {
				body = append(body, jen.If(present).Block(see))
			}
		}
		body = append(body, d.readField(f, on.inside)...)
		if f.Quoted {
			body = append(body, jen.Add(i).Op("=").Add(d.r()).Dot("LeaveQuotes").Call(i))
		}
		cases = append(cases, jen.Case(jen.Lit(index)).Block(body...))
	}
	cases = append(cases,
		jen.Case(d.wire("End")).Block(append(atEnd, jen.Return(i))...),
		jen.Default().Block(jen.Add(i).Op("=").Add(d.r()).Dot("Skip").Call(i)),
	)

	if flags > 0 {
		b.Var().Add(has).Index(jen.Lit(flags)).Bool()
	}
	b.Var().Add(got).Uint64()
	b.Add(m).Op(":=").Add(d.own(layout)).Dot("Start").Call(d.fieldList(t))
	b.For().Block(
		jen.List(m, i).Op("=").Add(d.wire("Next")).Call(d.r(), m, i, d.n.Local("v"), jen.Op("&").Add(got)),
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

// isPlain reports whether the runtime can store the field with the given index by itself.
func isPlain(f *shape.Field, index int) bool {
	t := f.Type
	basic := t.Kind == shape.String || t.Kind == shape.Bool || t.Is(types.Int64) || t.Is(types.Int) || t.Is(types.Float64)
	return basic && index < 64 && !t.Unmarshaler && !f.Quoted && f.Tag.Decimal < 0 && len(embeddedPointers(f)) == 0
}

// fieldList returns the variable that describes t's decoded fields to the runtime.
func (g *Generator) fieldList(t *shape.Type) jen.Code {
	if name, ok := g.fieldLists[t]; ok {
		return jen.Id(name)
	}
	g.fieldLists[t] = g.n.Global(names.Unexported(title(t)) + "Fields")
	entries := jen.Index().Add(g.wire("Field")).CustomFunc(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, func(list *jen.Group) {
		for index, f := range decodedFields(t) {
			list.ValuesFunc(func(entry *jen.Group) {
				entry.Id("Name").Op(":").Lit(f.Name)
				if isPlain(f, index) {
					entry.Id("Plain").Op(":").Add(g.field(f.Path).address())
				}
			})
		}
	})
	g.file.Var().Id(g.fieldLists[t]).Op("=").Add(g.wire("FieldsOf")).Call(
		jen.Func().Params(g.n.Local("v").Op("*").Add(g.n.Type(t.Go))).Index().Add(g.wire("Field")).Block(jen.Return(entries)),
	).Line()
	return jen.Id(g.fieldLists[t])
}
