package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A SideRead is a field of a side that an expression reads, or all of the side if the path is empty.
type SideRead struct {
	Side *Side
	Path Path
}

// sidePath returns the side that a node names or selects a field of, if it does.
func (t *tree) sidePath(node ast.Node) SideRead {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return t.sidePath(n.X)
	case *ast.Ident:
		side, _ := t.part(n).(*Side)
		return SideRead{Side: side}
	case *ast.SelectorExpr:
		if s, outer := t.info.Selections[n], t.sidePath(n.X); s != nil && s.Kind() == types.FieldVal && outer.Side != nil {
			return SideRead{outer.Side, slices.Concat(outer.Path, pathOf(s.Recv(), s.Index()))}
		}
	}
	return SideRead{}
}

// sideReads notes what the expression reads of the sides, and which of them it would need to be there.
func (t *tree) sideReads(e *Expr) {
	ast.Inspect(t.root, func(n ast.Node) bool {
		read := t.sidePath(n)
		if read.Side != nil {
			e.SideReads = append(e.SideReads, read)
		}
		return read.Side == nil && t.nilTest(n) == nil
	})
	e.Assumes = t.assumed(t.root, nil, false)
}

// assumed returns the optional sides that a node looks into, other than those known to be there.
// Unless branches is set, it leaves out the parts that are not always evaluated.
func (t *tree) assumed(node ast.Node, there []*Side, branches bool) (sides []*Side) {
	visit := func(part ast.Node, alsoThere []*Side, always bool) {
		if always || branches {
			sides = append(sides, t.assumed(part, slices.Concat(there, alsoThere), branches)...)
		}
	}
	ast.Inspect(node, func(n ast.Node) bool {
		if side := t.lookedInto(n); side != nil && !slices.Contains(there, side) {
			sides = append(sides, side)
		}
		switch n := n.(type) {
		case *ast.CallExpr:
			if t.isCond(n) {
				visit(n.Args[0], nil, true)
				visit(n.Args[1], t.proven(n.Args[0], true), false)
				visit(n.Args[2], t.proven(n.Args[0], false), false)
				return false
			}
		case *ast.BinaryExpr:
			if n.Op == token.LAND || n.Op == token.LOR {
				visit(n.X, nil, true)
				visit(n.Y, t.proven(n.X, n.Op == token.LAND), false)
				return false
			}
		case *ast.FuncLit: // statements are the user's own business
			return false
		}
		return true
	})
	return slices.DeleteFunc(slices.Clone(t.scope.sides), func(side *Side) bool { return !slices.Contains(sides, side) })
}

// lookedInto returns the optional side that a node follows the pointer to, if it does.
func (t *tree) lookedInto(node ast.Node) *Side {
	switch n := node.(type) {
	case *ast.StarExpr:
		return t.optionalSide(n.X)
	case *ast.SelectorExpr:
		s := t.info.Selections[n]
		if s == nil {
			return nil
		}
		if method, ok := s.Obj().(*types.Func); ok && len(s.Index()) == 1 {
			if _, takesNil := Deref(method.Signature().Recv().Type()); takesNil {
				return nil
			}
		}
		return t.optionalSide(n.X)
	}
	return nil
}

func (t *tree) optionalSide(x ast.Expr) *Side {
	if read := t.sidePath(x); read.Side != nil && read.Side.Optional && len(read.Path) == 0 {
		return read.Side
	}
	return nil
}

// proven returns the sides that are there if a condition has the given value. A row never lacks both.
func (t *tree) proven(condition ast.Expr, value bool) []*Side {
	switch n := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return t.proven(n.X, !value)
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND && value || n.Op == token.LOR && !value {
			return slices.Concat(t.proven(n.X, value), t.proven(n.Y, value))
		}
		if tested := t.nilTest(n); tested != nil {
			isThere := value == (n.Op == token.NEQ)
			return slices.DeleteFunc(slices.Clone(t.scope.sides), func(side *Side) bool { return (side == tested) != isThere })
		}
	}
	return nil
}

// nilTest returns the optional side that a node compares with nil, if it does.
func (t *tree) nilTest(node ast.Node) *Side {
	if n, ok := node.(*ast.BinaryExpr); ok && (n.Op == token.EQL || n.Op == token.NEQ) {
		for _, pair := range [][2]ast.Expr{{n.X, n.Y}, {n.Y, n.X}} {
			if side := t.optionalSide(pair[0]); side != nil && t.info.Types[pair[1]].IsNil() {
				return side
			}
		}
	}
	return nil
}

// guardsSides refuses a value that would panic for an event with no partner.
// If every such event would do that, a pointer field becomes nil instead.
func (t *tree) guardsSides(a *Assignment) bool {
	if sides := t.assumed(t.root, a.Value.Assumes, true); len(sides) > 0 {
		name := sides[0].Name
		t.blame(t.root, name+" is nil for an event that has no partner, and no comparison with nil guards the branch that reads it",
			"add "+name+" != nil to that branch's condition")
		return false
	}
	if _, isPointer := Deref(a.Field.Last().Type()); isPointer || len(a.Value.Assumes) == 0 {
		return true
	}
	name := a.Value.Assumes[0].Name
	t.blame(t.root, name+" is nil for an event that has no partner",
		"make the field "+a.Field.Last().Name()+" a pointer, or write cond("+name+" != nil, "+a.Value.Source+", ...)")
	return false
}
