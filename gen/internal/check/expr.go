package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/spec"
)

// An Expr is a checked expression.
type Expr struct {
	Source string // as written
	Type   types.Type
	Parts  []Part
	Idents []string // every identifier in it, which generated names must avoid

	Reads  []Path // the input's fields that it reads
	Always []Path // those that it reads whichever way a cond goes
	Bare   Path   // set if it is nothing but a field
	Leaks  bool   // it hands something borrowed to code that may keep it

	SideReads []SideRead
	Assumes   []*Side // the optional sides that it always looks into
}

// A Part is a piece of an expression: Code, Field, Event, Item, RowTime, Window, *KeyPart, *Aggregate, *Side, types.Object or Cond.
type Part any

type (
	// Code is Go source that means the same in the generated file.
	Code string
	// Field is a field of the input.
	Field string
	// Event is the pointer to the input.
	Event struct{}
	// Item is the element that flatten is at.
	Item struct{}
	// RowTime is the row's time attribute.
	RowTime struct{}
	// Window is the bounds of the row's window.
	Window struct{}
	// Cond evaluates one of two branches.
	Cond struct {
		Type           types.Type
		If, Then, Else []Part
	}
)

// Uses reports whether the expression has the part, in any branch.
func (e *Expr) Uses(part Part) bool { return e != nil && uses(e.Parts, part) }

func uses(parts []Part, want Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool {
		if c, ok := p.(Cond); ok {
			return uses(slices.Concat(c.If, c.Then, c.Else), want)
		}
		return p == want
	})
}

// A tree is an expression on its way to being an Expr.
type tree struct {
	*checker
	scope scope
	text  spec.Text
	file  *token.File
	root  ast.Expr
	names *types.Scope
	parts map[types.Object]Part // what the names of the scope stand for
	info  *types.Info
}

func (t *tree) source(from, to token.Pos) string {
	return t.text.Value[t.file.Offset(from):t.file.Offset(to)]
}

func (t *tree) blame(n ast.Node, cause, fix string) {
	t.mistakes.Add(t.text.MistakeAt(t.file.Offset(n.Pos()), t.file.Offset(n.End()), cause, fix))
}

// spells reports whether generated code can name the type that it needs for a node, and blames the node if not.
func (t *tree) spells(n ast.Node, typ types.Type) bool {
	ok := names.CanSpell(typ, t.Types)
	if !ok {
		t.blame(n, "generated code cannot name "+t.typeName(typ)+", which is internal or not exported", "convert the value to a type that the job's package can name")
	}
	return ok
}

// expr summarizes a tree that has passed the type checker.
func (t *tree) expr() *Expr {
	e := &Expr{Source: t.source(t.root.Pos(), t.root.End()), Type: types.Default(t.info.TypeOf(t.root)), Parts: t.cut(t.root), Bare: t.path(t.root)}
	if tv := t.info.Types[t.root]; tv.Value == nil && Is(tv.Type, types.IsUntyped) && Is(tv.Type, IsNumber) {
		// A shift such as 1 << N would take its type from wherever generated code puts it.
		e.Parts = slices.Concat([]Part{Code(e.Type.String() + "(")}, e.Parts, []Part{Code(")")})
	}
	ast.Inspect(t.root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if t.info.Defs[n] != nil {
				e.Idents = append(e.Idents, n.Name)
			}
		case *ast.CallExpr:
			e.Leaks = e.Leaks || t.leaks(n)
		case *ast.FuncLit:
			e.Leaks = true
		}
		return true
	})
	t.reads(e, t.root, true)
	t.sideReads(e)
	return e
}

// cut splits a node's source around the names that generated code must spell in its own way.
func (t *tree) cut(node ast.Expr) (parts []Part) {
	at := node.Pos()
	ast.Inspect(node, func(n ast.Node) bool {
		part := t.part(n)
		if part != nil {
			parts, at = append(parts, Code(t.source(at, n.Pos())), part), n.End()
		}
		return part == nil
	})
	parts = append(parts, Code(t.source(at, node.End())))
	return slices.DeleteFunc(parts, func(p Part) bool { return p == Code("") })
}

func (t *tree) part(n ast.Node) Part {
	switch n := n.(type) {
	case *ast.Ident:
		return t.parts[t.info.Uses[n]]
	case *ast.SelectorExpr:
		if x, ok := n.X.(*ast.Ident); ok {
			if _, ok := t.info.Uses[x].(*types.PkgName); ok {
				return t.info.Uses[n.Sel]
			}
		}
	case *ast.CallExpr:
		if t.isCond(n) {
			return Cond{t.info.TypeOf(n), t.cut(n.Args[0]), t.cut(n.Args[1]), t.cut(n.Args[2])}
		}
	}
	return nil
}

// path returns the field of the input that a node selects, or nil.
func (t *tree) path(node ast.Expr) Path {
	switch n := ast.Unparen(node).(type) {
	case *ast.Ident:
		if name, ok := t.part(n).(Field); ok {
			return t.field(t.scope.row, string(name))
		}
	case *ast.SelectorExpr:
		s, outer := t.info.Selections[n], t.path(n.X)
		if _, isEvent := t.part(n.X).(Event); s != nil && s.Kind() == types.FieldVal && (outer != nil || isEvent) {
			return append(outer, pathOf(s.Recv(), s.Index())...)
		}
	}
	return nil
}

func (t *tree) reads(e *Expr, node ast.Expr, always bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && always && t.isCond(call) {
			for _, arg := range call.Args {
				t.reads(e, arg, false)
			}
			return false
		}
		x, _ := n.(ast.Expr)
		path := t.path(x)
		if path != nil {
			if e.Reads = append(e.Reads, path); always {
				e.Always = append(e.Always, path)
			}
		}
		return path == nil
	})
}

// forgetful are the packages whose functions keep no argument beyond their result.
var forgetful = []string{"time", "strings", "math", "strconv", "unicode", "unicode/utf8", "bytes", "slices", "cmp", "regexp", "path", "net/url"}

func (t *tree) leaks(call *ast.CallExpr) bool {
	if fun := t.info.Types[call.Fun]; fun.IsType() || fun.IsBuiltin() || t.isCond(call) {
		return false
	}
	handed := call.Args
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if pkg := t.info.Uses[selector.Sel].Pkg(); pkg != nil && slices.Contains(forgetful, pkg.Path()) {
			// Unless it calls back into the user's code.
			return slices.ContainsFunc(handed, func(arg ast.Expr) bool {
				_, isFunc := t.info.TypeOf(arg).Underlying().(*types.Signature)
				return isFunc
			})
		}
		if t.info.Selections[selector] != nil {
			handed = append(slices.Clone(handed), selector.X)
		}
	}
	return slices.ContainsFunc(handed, func(arg ast.Expr) bool { return t.info.Types[arg].Value == nil && Borrows(t.info.TypeOf(arg)) })
}
