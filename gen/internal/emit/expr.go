package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/names"
)

// A frame says what the names of an expression stand for in one generated function.
type frame struct {
	*emitter
	row        string // the local that points to the input
	aggregates map[*check.Aggregate]string
	keys       map[*check.KeyPart]jen.Code
	sides      map[*check.Side]string // the locals that point to them
}

func (e *emitter) over(row string) frame { return frame{emitter: e, row: row} }

func (f frame) expr(x *check.Expr) *jen.Statement { return f.parts(x.Parts) }

func (f frame) parts(parts []check.Part) *jen.Statement {
	code := jen.Null()
	for i, part := range parts {
		if side, ok := part.(*check.Side); ok && isStruct(side.Type) && i+1 < len(parts) && selects(parts[i+1]) {
			code.Add(f.local(f.sides[side])) // a selector follows the pointer by itself
		} else {
			code.Add(f.part(part))
		}
	}
	return code
}

func isStruct(t types.Type) bool { _, is := t.Underlying().(*types.Struct); return is }

func selects(part check.Part) bool {
	code, _ := part.(check.Code)
	return strings.HasPrefix(string(code), ".")
}

func (f frame) part(part check.Part) jen.Code {
	switch p := part.(type) {
	case check.Code:
		return jen.Op(string(p))
	case check.Field:
		return f.local(f.row).Dot(string(p))
	case check.Event:
		return f.local(f.row)
	case check.Item:
		return jen.Parens(jen.Op("*").Add(f.local("item")))
	case check.RowTime:
		return f.local("rowtime")
	case check.Window:
		return f.local("win")
	case *check.KeyPart:
		return f.keys[p]
	case *check.Aggregate:
		return f.result(p)
	case *check.Side:
		if p.Optional {
			return f.local(f.sides[p])
		}
		return jen.Parens(jen.Op("*").Add(f.local(f.sides[p])))
	case types.Object:
		return f.names.Object(p)
	case check.Cond: // the compiler inlines this
		return jen.Func().Params().Add(f.names.Type(p.Type)).Block(
			jen.If(f.header(p.If)).Block(jen.Return(f.parts(p.Then))),
			jen.Return(f.parts(p.Else)),
		).Call()
	}
	panic(fmt.Sprintf("emit: no code for %T", part))
}

func (f frame) accumulator(a *check.Aggregate) *jen.Statement {
	return f.local("acc").Dot(f.aggregates[a])
}

// header is an expression for the header of an if statement, where a composite literal needs parentheses.
func (f frame) header(parts []check.Part) *jen.Statement {
	if slices.ContainsFunc(parts, func(p check.Part) bool { code, _ := p.(check.Code); return strings.Contains(string(code), "{") }) {
		return jen.Parens(f.parts(parts))
	}
	return f.parts(parts)
}

// unless returns from the function if there is a condition and it fails.
func (f frame) unless(condition *check.Expr, key string) jen.Code {
	if condition == nil {
		return jen.Null()
	}
	failed := jen.Op("!").Parens(f.expr(condition))
	if name, negated := strings.CutPrefix(condition.Source, "!"); token.IsIdentifier(name) && negated && len(condition.Parts) == 2 {
		failed = f.parts(condition.Parts[1:])
	} else if token.IsIdentifier(condition.Source) {
		failed = jen.Op("!").Add(f.expr(condition))
	}
	return jen.If(failed).Block(jen.Return().Comment(key + ": " + oneLine(condition.Source)))
}

// rowtime declares the local of that name, if any of the expressions use it.
func (e *emitter) rowtime(s *check.Stream, exprs []*check.Expr) jen.Code {
	if !slices.ContainsFunc(exprs, func(x *check.Expr) bool { return x.Uses(check.RowTime{}) }) {
		return jen.Null()
	}
	code := e.local("rowtime").Op(":=").Add(e.w("Time")).Dot("UTC").Call()
	if w := s.Spec.Window; w != nil && w.Zone != "" {
		code.Dot("In").Call(e.json.Zone(w.Zone))
	}
	return code
}

// convert gives a value the wanted type, unless it has it.
func (e *emitter) convert(value jen.Code, from, to types.Type) jen.Code {
	if types.Identical(from, to) {
		return value
	}
	return e.names.Type(to).Call(value)
}

// selector selects a field. Embedded structs that this package cannot name are left to promotion.
func (e *emitter) selector(row string, path check.Path) *jen.Statement {
	code := e.local(row)
	for _, field := range path {
		if field.Exported() || field.Pkg() == e.Package {
			code.Dot(field.Name())
		}
	}
	return code
}

// box points target at a copy of the value, kept in the worker so that it costs no allocation.
func (e *emitter) box(name string, elem types.Type, target, value jen.Code) []jen.Code {
	field := e.field(name, e.names.Type(elem))
	return []jen.Code{e.w(field).Op("=").Add(value), jen.Add(target).Op("=").Op("&").Add(e.w(field))}
}

func oneLine(source string) string { return strings.Join(strings.Fields(source), " ") }

func methodName(verb, name string) string { return verb + names.Exported(name) }
