package jsongen

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// readObject emits the loop over an object's members.
func (d *decoder) readObject(b *jen.Group, t *shape.Type, marks []shape.Mark) {
	i, m, has, got := d.n.Local("i"), d.n.Local("m"), d.n.Local("has"), d.n.Local("got")
	fields := t.Decoded()
	d.assumed |= t.Assumed(marks)
	layout := d.member(names.Unexported(title(t)) + "Layout")
	d.state = append(d.state, jen.Id(layout).Add(d.wire("Layout")))

	var cases []jen.Code
	p := presence{decoder: d}
	for index, f := range fields {
		on := f.Demands(marks)
		body := append(p.track(f, index, on), d.readField(f, on.Inside)...)
		if f.Quoted {
			body = slices.Insert(body, 0, jen.Code(jen.Add(i).Op("=").Add(d.r()).Dot("EnterQuotes").Call(i)))
			body = append(body, jen.Add(i).Op("=").Add(d.r()).Dot("LeaveQuotes").Call(i))
		}
		cases = append(cases, jen.Case(jen.Lit(index)).Block(body...))
	}
	cases = append(cases,
		jen.Case(d.wire("End")).Block(append(p.atEnd, jen.Return(i))...),
		jen.Default().Block(jen.Add(i).Op("=").Add(d.r()).Dot("Skip").Call(i)),
	)

	if p.flags > 0 {
		b.Var().Add(has).Index(jen.Lit(p.flags)).Bool()
	}
	b.Var().Add(got).Uint64()
	b.Add(m).Op(":=").Add(d.own(layout)).Dot("Start").Call(d.fieldList(t))
	b.For().Block(
		jen.List(m, i).Op("=").Add(d.wire("Next")).Call(d.r(), m, i, d.n.Local("v"), jen.Op("&").Add(got)),
		jen.Switch(jen.Add(m).Dot("Field")).Block(cases...),
	)
}

// presence emits the tracking of one object's required and watched fields.
type presence struct {
	*decoder
	flags int        // elements of has
	atEnd []jen.Code // to run when the object is over
}

// track returns what to run when i is at f's value.
func (p *presence) track(f *shape.Field, index int, on shape.Demands) (body []jen.Code) {
	present := jen.Op("!").Add(p.r()).Dot("IsNull").Call(p.n.Local("i"))
	missing := jen.Return(p.r().Dot("Missing").Call(jen.Lit(f.Name)))
	see := p.own("seen").Op("|=").Add(bits(on.Bits))
	if isPlain(f, index) { // Next may store it without returning, so only got knows
		got, bit := p.n.Local("got"), jen.Lit(1).Op("<<").Lit(index)
		if on.Required {
			p.atEnd = append(p.atEnd, jen.If(jen.Add(got).Op("&").Parens(bit).Op("==").Lit(0)).Block(missing))
		}
		if on.Bits != 0 {
			p.atEnd = append(p.atEnd, jen.If(jen.Add(got).Op("&").Parens(bit).Op("!=").Lit(0)).Block(see))
		}
		if on.Required || on.Bits != 0 {
			body = append(body, jen.If(present).Block(jen.Add(got).Op("|=").Add(bit)))
		}
		return body
	}
	if on.Required {
		flag := p.n.Local("has").Index(jen.Lit(p.flags))
		p.flags++
		body = append(body, jen.Add(flag).Op("=").Add(present))
		p.atEnd = append(p.atEnd, jen.If(jen.Op("!").Add(flag)).Block(missing))
	}
	if on.Bits != 0 {
		body = append(body, jen.If(present).Block(see))
	}
	return body
}

func (d *decoder) readField(f *shape.Field, marks []shape.Mark) (body []jen.Code) {
	for _, path := range EmbeddedPointers(f) {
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
	return basic && index < 64 && !t.Unmarshaler && !f.Quoted && f.Tag.Decimal < 0 && len(EmbeddedPointers(f)) == 0
}

// fieldList returns the variable that describes t's decoded fields to the runtime.
func (g *Generator) fieldList(t *shape.Type) jen.Code {
	if name, ok := g.fieldLists[t]; ok {
		return jen.Id(name)
	}
	g.fieldLists[t] = g.n.Global(names.Unexported(title(t)) + "Fields")
	entries := jen.Index().Add(g.wire("Field")).CustomFunc(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, func(list *jen.Group) {
		for index, f := range t.Decoded() {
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
