// Package jsongen emits JSON decoders and encoders, which call the runtime's jsonwire package.
package jsongen

import (
	"go/types"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A Generator adds decoders and encoders to one file.
type Generator struct {
	file       *jen.File
	n          *names.Namer
	encoders   map[tagged]string
	zones      map[string]string
	fieldLists map[*shape.Type]string
}

// New returns a Generator that writes to file.
func New(file *jen.File, n *names.Namer) *Generator {
	return &Generator{file: file, n: n, encoders: map[tagged]string{}, zones: map[string]string{}, fieldLists: map[*shape.Type]string{}}
}

// tagged is a type with the options that change how its values are written.
type tagged struct {
	*shape.Type
	tag shape.Tag
}

func withTag(t *shape.Type, tag shape.Tag) tagged {
	return tagged{t, shape.Tag{Unit: tag.Unit, Zone: tag.Zone, Layout: tag.Layout, Decimal: tag.Decimal}}
}

func (t tagged) elem() tagged { return tagged{t.Elem, t.tag} }

// hasOwnFunc reports whether t is read and written by a function of its own, as any type that can recur must be.
func (t tagged) hasOwnFunc() bool {
	_, named := t.Go.(*types.Named)
	return t.Kind == shape.Struct || named && t.Elem != nil
}

// leftToStd reports whether encoding/json handles t even if it has no methods.
func (t tagged) leftToStd() bool {
	namedBytes := t.Kind == shape.Slice && t.Elem.Is(types.Uint8)
	return t.Kind == shape.Any || t.Kind == shape.Invalid || namedBytes
}

// title names a type within an identifier.
func title(t *shape.Type) string {
	switch goType := t.Go.(type) {
	case *types.Named:
		return names.Exported(goType.Obj().Name())
	case *types.Basic:
		return names.Exported(goType.Name())
	case *types.Struct:
		return "Struct"
	}
	if t.Elem == nil {
		return "Value"
	}
	return title(t.Elem) + map[shape.Kind]string{shape.Pointer: "Pointer", shape.Slice: "Slice", shape.Array: "Array", shape.Map: "Map"}[t.Kind]
}

func (g *Generator) wire(name string) *jen.Statement {
	return g.n.Qual(names.Runtime+"codec/jsonwire", name)
}

func (g *Generator) scalar(name string) *jen.Statement {
	return g.n.Qual(names.Runtime+"codec/scalar", name)
}

// Unit spells the unit of an epoch number.
func (g *Generator) Unit(unit time.Duration) *jen.Statement {
	return g.n.Qual("time", map[time.Duration]string{
		time.Second: "Second", time.Millisecond: "Millisecond", time.Microsecond: "Microsecond", time.Nanosecond: "Nanosecond",
	}[unit])
}

// Zone returns the variable that holds a zone.
func (g *Generator) Zone(name string) *jen.Statement {
	if name == "" {
		return g.n.Qual("time", "UTC")
	}
	if g.zones[name] == "" {
		g.zones[name] = g.n.Global("zone" + names.Exported(name))
		g.file.Anon("time/tzdata")
		g.file.Var().Id(g.zones[name]).Op("=").Add(g.scalar("MustZone")).Call(jen.Lit(name)).Line()
	}
	return jen.Id(g.zones[name])
}

// A place is a variable in generated code: either an expression, or what the expression points to.
type place struct {
	expr     jen.Code
	indirect bool
}

func pointee(pointer jen.Code) place { return place{pointer, true} }

func (p place) value() *jen.Statement {
	if p.indirect {
		return jen.Op("*").Add(p.expr)
	}
	return jen.Add(p.expr)
}

func (p place) address() *jen.Statement {
	if p.indirect {
		return jen.Add(p.expr)
	}
	return jen.Op("&").Add(p.expr)
}

// operand is the value in a form that a selector or an index can follow.
func (p place) operand() *jen.Statement {
	if p.indirect {
		return jen.Parens(p.value())
	}
	return p.value()
}

// field selects path in v. Embedded structs that the file cannot name are passed by promotion.
func (g *Generator) field(path []*types.Var) place {
	expr := g.n.Local("v")
	for _, step := range path {
		if g.n.CanName(step) {
			expr.Dot(step.Name())
		}
	}
	return place{expr: expr}
}

// literal spells text in back quotes if that is easier to read.
func literal(text string) *jen.Statement {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
}
