package csvgen

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/jsongen"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// decoder is the state of one decoder type while it is emitted.
type decoder struct {
	*Generator
	keep  bool
	state []jen.Code
	slabs []types.Type
}

// Decoder emits a struct type and the csvwire.Source that lists its columns, and returns their names.
// Once Use has been called on its reader, it has the method
//
//	func (d *X) decode(data []byte, v *T) (seen uint64, err error)
//
// A file must have the columns that needs requires, and those that isRead names unless they are optional.
func (g *Generator) Decoder(name string, t *shape.Type, needs shape.Needs, isRead func(*shape.Field) bool) (decoderType, columns string) {
	d, marks := &decoder{Generator: g, keep: needs.Keep}, needs.Marks()
	decoderType, columns = g.n.Global(names.Unexported(name)+"CSVDecoder"), g.n.Global(names.Unexported(name)+"CSVColumns")
	var list, reads []jen.Code
	for column, f := range t.Decoded() {
		on := f.Demands(marks)
		entry := []jen.Code{jen.Id("Name").Op(":").Lit(f.Name)}
		if optional := f.Type.Kind == shape.Pointer || f.OmitEmpty || f.OmitZero || f.IsBehindPointer(); on.Required || on.Bits != 0 || !optional && isRead(f) {
			entry = append(entry, jen.Id("Needed").Op(":").True())
		}
		if kind := kindOf(f); kind != "" {
			entry = append(entry, jen.Id("Kind").Op(":").Add(g.wire(kind)))
		}
		list, reads = append(list, jen.Values(entry...)), append(reads, d.field(f, column, on)...)
	}

	v, r, data, seen := g.n.Local("v"), g.n.Local("r"), g.n.Local("data"), g.n.Local("seen")
	g.file.Var().Id(columns).Op("=").Add(g.wire("Source")).Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, list...).Line()
	g.file.Commentf("%s reads CSV records.", decoderType)
	g.file.Type().Id(decoderType).Struct(append([]jen.Code{jen.Id("reader").Add(g.wire("Reader"))}, d.state...)...).Line()
	g.file.Func().Params(g.n.Local("d").Op("*").Id(decoderType)).Id("decode").
		Params(jen.Add(data).Index().Byte(), jen.Add(v).Op("*").Add(g.n.Type(t.Go))).Params(jen.Uint64(), jen.Error()).BlockFunc(func(b *jen.Group) {
		b.Op("*").Add(v).Op("=").Add(g.n.Type(t.Go)).Values()
		b.Add(r).Op(":=").Op("&").Add(d.own("reader"))
		if !needs.Keep {
			b.Add(r).Dot("Recycle").Call()
			for i := range d.slabs {
				b.Add(d.own(slabName(i))).Dot("Recycle").Call()
			}
		}
		b.If(jen.Op("!").Add(r).Dot("Begin").Call(data)).Block(jen.Return(jen.Lit(0), jen.Add(r).Dot("Finish").Call()))
		b.Add(seen).Op(":=").Uint64().Call(bits(t.Assumed(marks)))
		for _, read := range reads {
			b.Add(read)
		}
		b.Return(seen, jen.Add(r).Dot("Finish").Call())
	}).Line()
	return decoderType, columns
}

// kindOf names the csvwire.Kind of a field, unless that is Other.
func kindOf(f *shape.Field) string {
	switch t, _ := cellOf(f); {
	case t.Unmarshaler:
	case t.Kind == shape.Int, t.Kind == shape.Uint, t.Kind == shape.Float, t.Kind == shape.Number:
		return "Numeric"
	case t.Kind == shape.Time && f.Tag.Unit == 0 && f.Tag.Layout == "":
		return "Date"
	}
	return ""
}

func bits(mask uint64) jen.Code {
	if mask == 0 {
		return jen.Lit(0)
	}
	return jen.Id(fmt.Sprintf("%#b", mask))
}

func (d *decoder) own(name string) *jen.Statement { return d.n.Local("d").Dot(name) }

func (d *decoder) ask(method string, column int, args ...jen.Code) *jen.Statement {
	return d.n.Local("r").Dot(method).Call(append([]jen.Code{jen.Lit(column)}, args...)...)
}

func slabName(i int) string { return fmt.Sprint("slab", i) }

// allocate points a pointer at a value from the decoder's store of those.
func (d *decoder) allocate(pointer jen.Code, elem types.Type) jen.Code {
	i := slices.IndexFunc(d.slabs, func(t types.Type) bool { return types.Identical(t, elem) })
	if i < 0 {
		i, d.slabs = len(d.slabs), append(d.slabs, elem)
		d.state = append(d.state, jen.Id(slabName(i)).Add(d.wire("Slab")).Types(d.n.Type(elem)))
	}
	return jen.Add(pointer).Op("=").Add(d.own(slabName(i))).Dot("New").Call()
}

func (d *decoder) field(f *shape.Field, column int, on shape.Demands) (body []jen.Code) {
	for _, path := range jsongen.EmbeddedPointers(f) {
		body = append(body, jen.If(d.json.Select(path).Op("==").Nil()).Block(d.allocate(d.json.Select(path), pointee(path[len(path)-1]))))
	}
	t, isPointer := cellOf(f)
	into := jen.Op("&").Add(d.json.Select(f.Path))
	if isPointer {
		body = append(body, d.allocate(d.json.Select(f.Path), t.Go))
		into = jen.Add(d.json.Select(f.Path))
		if _, named := f.Type.Go.(*types.Named); named {
			into = jen.Parens(jen.Op("*").Add(d.n.Type(t.Go))).Call(into)
		}
	}
	if body = append(body, d.value(t, f, column, into, on.Inside)); on.Bits != 0 {
		body = append(body, d.n.Local("seen").Op("|=").Add(bits(on.Bits)))
	}
	has := "Has"
	if t.Kind == shape.String || t.Kind == shape.Bytes || t.Kind == shape.Any || t.Unmarshaler {
		has = "HasText"
	} else if isPointer {
		has = "HasValue"
	}
	switch {
	case on.Required:
		return []jen.Code{jen.If(d.ask(has, column)).Block(body...).Else().Block(d.ask("Missing", column))}
	case t.Kind == shape.String && !t.Unmarshaler && !isPointer && !f.IsBehindPointer():
		return body // an empty cell is empty text
	}
	return []jen.Code{jen.If(d.ask(has, column)).Block(body...)}
}

var primitives = map[shape.Kind]string{
	shape.Bool: "Bool", shape.Int: "Int", shape.Uint: "Uint", shape.Float: "Float", shape.String: "String", shape.Number: "Number", shape.Bytes: "Bytes",
}

func (d *decoder) value(t *shape.Type, f *shape.Field, column int, into jen.Code, inside []shape.Mark) jen.Code {
	call := func(name string, args ...jen.Code) jen.Code {
		return d.wire(name).Call(append([]jen.Code{d.n.Local("r"), jen.Lit(column), into}, args...)...)
	}
	switch {
	case t.Unmarshaler || t.Kind == shape.Any || t.Kind == shape.Slice && t.Elem.Is(types.Uint8):
		return call("Unmarshal")
	case t.Kind == shape.Time && f.Tag.Unit != 0:
		return call("Epoch", d.json.Unit(f.Tag.Unit))
	case t.Kind == shape.Time:
		return call("Time", jen.Lit(f.Tag.Layout), d.json.Zone(f.Tag.Zone))
	case t.Kind == shape.Int && f.Tag.Decimal >= 0:
		return call("Decimal", jen.Lit(f.Tag.Decimal))
	case primitives[t.Kind] != "":
		return call(primitives[t.Kind])
	}
	name, got, err := fmt.Sprint("json", column), d.n.Local("got"), d.n.Local("err")
	d.state = append(d.state, jen.Id(name).Id(d.json.ValueDecoder(t, f.Tag, inside, d.keep)))
	return jen.List(got, err).Op(":=").Add(d.own(name)).Dot("decode").Call(d.ask("JSON", column), into).Line().
		Add(d.n.Local("seen")).Op("|=").Add(got).Line().
		Add(d.ask("Fail", column, err))
}
