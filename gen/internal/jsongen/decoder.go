package jsongen

import (
	"fmt"
	"go/types"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// Options adapt a decoder to its job.
type Options = shape.Needs

// decoder is the state of one decoder type while it is emitted.
type decoder struct {
	*Generator
	name    string
	taken   map[string]bool // its fields and methods
	state   []jen.Code
	methods []*jen.Statement
	readers map[tagged]string
	slabs   []slab
	assumed uint64 // watched bits that no field sets
}

type slab struct {
	elem types.Type
	name string
}

// Decoder emits a struct type whose zero value is ready to use, and returns its name. Its method is
//
//	func (d *X) decode(data []byte, v *T) (seen uint64, err error)
//
// Strings, pointers and slices in *v borrow from data or from d, until the next call.
func (g *Generator) Decoder(t *shape.Type, o Options) (decoderType string) {
	return g.decoder(tagged{t, shape.NoTag}, o.Marks(), o.Keep, func(b *jen.Group, d *decoder, reset jen.Code) {
		b.Add(g.n.Local("i")).Op(":=").Add(d.r()).Dot("Begin").Call(g.n.Local("data"))
		b.Add(d.inOrder(t, len(o.Watched), reset))
	})
}

// ValueDecoder is Decoder for a value of any type, in a field with that tag and with those marks inside it.
func (g *Generator) ValueDecoder(t *shape.Type, tag shape.Tag, marks []shape.Mark, keep bool) (decoderType string) {
	return g.decoder(withTag(t, tag), marks, keep, func(b *jen.Group, d *decoder, _ jen.Code) {
		b.Add(g.n.Local("i")).Op(":=").Add(d.r()).Dot("BeginValue").Call(g.n.Local("data"))
	})
}

func (g *Generator) decoder(t tagged, marks []shape.Mark, keep bool, begin func(b *jen.Group, d *decoder, reset jen.Code)) string {
	d := &decoder{
		Generator: g,
		name:      g.n.Global(names.Unexported(title(t.Type)) + "Decoder"),
		taken:     map[string]bool{},
		readers:   map[tagged]string{},
	}
	v, i, data := g.n.Local("v"), g.n.Local("i"), g.n.Local("data")
	read := d.read(t, pointee(v), marks)

	g.file.Commentf("%s reads JSON records. Its zero value is ready to use.", d.name)
	g.file.Type().Id(d.name).StructFunc(func(s *jen.Group) {
		s.Id("reader").Add(g.wire("Reader"))
		s.Id("seen").Uint64()
		for _, field := range d.state {
			s.Add(field)
		}
	}).Line()
	g.file.Add(d.method("decode")).Params(jen.Add(data).Index().Byte(), jen.Add(v).Op("*").Add(g.n.Type(t.Go))).Params(jen.Uint64(), jen.Error()).BlockFunc(func(b *jen.Group) {
		reset := jen.Op("*").Add(v).Op("=").Op("*").New(g.n.Type(t.Go))
		if t.Kind == shape.Struct {
			reset = jen.Op("*").Add(v).Op("=").Add(g.n.Type(t.Go)).Values()
		}
		b.Add(reset)
		b.Add(d.r()).Op(":=").Op("&").Add(d.own("reader"))
		if !keep {
			b.Add(d.r()).Dot("Recycle").Call()
			for _, s := range d.slabs {
				b.Add(d.own(s.name)).Dot("Recycle").Call()
			}
		}
		begin(b, d, reset)
		b.Add(d.own("seen")).Op("=").Add(bits(d.assumed))
		b.Add(i).Op("=").Add(read)
		b.Return(d.own("seen"), d.r().Dot("Finish").Call(i))
	}).Line()
	for _, method := range d.methods {
		g.file.Add(method).Line()
	}
	return d.name
}

func (d *decoder) r() *jen.Statement { return d.n.Local("r") }

func (d *decoder) own(name string) *jen.Statement { return d.n.Local("d").Dot(name) }

func (d *decoder) method(name string) *jen.Statement {
	return jen.Func().Params(d.n.Local("d").Op("*").Id(d.name)).Id(name)
}

// member returns a free name for a field or method of the decoder.
func (d *decoder) member(want string) string {
	name := want
	for i := 2; d.taken[name]; i++ {
		name = want + strconv.Itoa(i)
	}
	d.taken[name] = true
	return name
}

func bits(mask uint64) jen.Code {
	if mask == 0 {
		return jen.Lit(0)
	}
	return jen.Id(fmt.Sprintf("%#b", mask))
}

// read returns an expression that decodes the value at i into dst, and gives the position after it.
func (d *decoder) read(t tagged, dst place, marks []shape.Mark) jen.Code {
	switch {
	case t.Unmarshaler || t.leftToStd():
		for _, m := range marks { // the decoder cannot see their fields
			d.assumed |= m.Bit
		}
		return d.primitive("Unmarshal", dst.address())
	case t.hasOwnFunc():
		return d.own(d.reader(t, marks)).Call(d.n.Local("i"), dst.address())
	}
	return d.readInline(t, dst, marks)
}

func (d *decoder) primitive(name string, args ...jen.Code) jen.Code {
	return d.wire(name).Call(append([]jen.Code{d.r(), d.n.Local("i")}, args...)...)
}

var primitives = map[shape.Kind]string{
	shape.Bool: "Bool", shape.Int: "Int", shape.Uint: "Uint", shape.Float: "Float", shape.String: "String",
	shape.Number: "Number", shape.Bytes: "Bytes", shape.Pointer: "Pointer", shape.Slice: "Slice",
}

func (d *decoder) readInline(t tagged, dst place, marks []shape.Mark) jen.Code {
	switch {
	case t.Kind == shape.Pointer || t.Kind == shape.Slice:
		return d.primitive(primitives[t.Kind], dst.address(), jen.Op("&").Add(d.slab(t.Elem.Go, title(t.Elem))), d.readFunc(t.elem(), marks))
	case t.Kind == shape.Array:
		return d.primitive("Array", dst.operand().Index(jen.Op(":")), d.readFunc(t.elem(), marks))
	case t.Kind == shape.Map:
		return d.primitive("Map", dst.address(), d.readFunc(t.elem(), marks))
	case t.Kind == shape.Time && t.tag.Unit != 0:
		return d.primitive("Epoch", dst.address(), d.Unit(t.tag.Unit))
	case t.Kind == shape.Time:
		return d.primitive("Time", dst.address(), jen.Lit(t.tag.Layout), d.Zone(t.tag.Zone))
	case t.tag.Decimal >= 0:
		return d.primitive("Decimal", dst.address(), jen.Lit(t.tag.Decimal))
	}
	return d.primitive(primitives[t.Kind], dst.address())
}

// readFunc returns a func(i int, v *T) int.
func (d *decoder) readFunc(t tagged, marks []shape.Mark) jen.Code {
	if t.hasOwnFunc() && !t.Unmarshaler && !t.leftToStd() {
		return d.own(d.reader(t, marks))
	}
	return jen.Func().Add(d.signature(t)).Block(jen.Return(d.read(t, pointee(d.n.Local("v")), marks)))
}

func (d *decoder) signature(t tagged) jen.Code {
	return jen.Params(d.n.Local("i").Int(), d.n.Local("v").Op("*").Add(d.n.Type(t.Go))).Int()
}

// reader returns the method that decodes t. It is shared unless marks single out this use of t.
func (d *decoder) reader(t tagged, marks []shape.Mark) string {
	if name, ok := d.readers[t]; ok && len(marks) == 0 {
		return name
	}
	name := d.member("read" + title(t.Type))
	if len(marks) == 0 {
		d.readers[t] = name
	}
	method := d.method(name).Add(d.signature(t))
	d.methods = append(d.methods, method)
	method.BlockFunc(func(b *jen.Group) {
		b.Add(d.r()).Op(":=").Op("&").Add(d.own("reader"))
		if t.Kind == shape.Struct {
			d.readObject(b, t.Type, marks)
		} else {
			b.Return(d.readInline(t, pointee(d.n.Local("v")), marks))
		}
	})
	return name
}

// slab returns the decoder's store of values of a type.
func (d *decoder) slab(elem types.Type, title string) *jen.Statement {
	for _, s := range d.slabs {
		if types.Identical(s.elem, elem) {
			return d.own(s.name)
		}
	}
	name := d.member(names.Unexported(title) + "Slab")
	d.slabs = append(d.slabs, slab{elem, name})
	d.state = append(d.state, jen.Id(name).Add(d.wire("Slab")).Types(d.n.Type(elem)))
	return d.own(name)
}
