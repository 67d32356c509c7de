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
	var tested []*Side
	ast.Inspect(t.root, func(n ast.Node) bool {
		if side := t.nilTest(n); side != nil {
			tested = append(tested, side)
			return false
		}
		read := t.sidePath(n)
		if read.Side != nil {
			e.SideReads = append(e.SideReads, read)
		}
		return read.Side == nil
	})
	for _, read := range e.SideReads {
		if side := read.Side; side.Optional && len(read.Path) > 0 && !slices.Contains(tested, side) && !slices.Contains(e.Assumes, side) {
			e.Assumes = append(e.Assumes, side)
		}
	}
}

// nilTest returns the optional side that a node compares with nil, if it does.
func (t *tree) nilTest(node ast.Node) *Side {
	if n, ok := node.(*ast.BinaryExpr); ok && (n.Op == token.EQL || n.Op == token.NEQ) {
		for _, pair := range [][2]ast.Expr{{n.X, n.Y}, {n.Y, n.X}} {
			if read := t.sidePath(pair[0]); read.Side != nil && read.Side.Optional && len(read.Path) == 0 && t.info.Types[pair[1]].IsNil() {
				return read.Side
			}
		}
	}
	return nil
}

// guardsSides refuses a value that would panic for the first event with no partner. A pointer field becomes nil instead.
func (t *tree) guardsSides(a *Assignment) bool {
	if _, isPointer := Deref(a.Field.Last().Type()); isPointer || len(a.Value.Assumes) == 0 {
		return true
	}
	name := a.Value.Assumes[0].Name
	t.blame(t.root, name+" is nil for an event that has no partner",
		"make the field "+a.Field.Last().Name()+" a pointer, or write cond("+name+" != nil, "+a.Value.Source+", ...)")
	return false
}
