package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/streamgen/streamgen/spec"
)

// A scope says what an expression may name, besides the package's declarations and imports.
type scope struct {
	row     types.Type // its fields, and event
	decoded bool       // the row is as a source decoded it, so a field that no record fills is a mistake
	item    types.Type // nil outside flatten
	sides   []*Side
	rowtime bool
	window  bool
	grouped *Stream // its keys and aggregates
}

// noFields is the row of a scope in which no field hides a declaration of its name.
var noFields = types.NewStruct(nil, nil)

// parse returns the tree of a whole value of the spec, or nil after reporting why not.
func (c *checker) parse(text spec.Text, s scope) *tree {
	if !text.IsSet() {
		return nil
	}
	base := c.Fset.Base()
	root, err := parser.ParseExprFrom(c.Fset, "", text.Value, parser.SkipObjectResolution)
	if err != nil {
		c.syntaxMistake(text, err)
		return nil
	}
	return c.bind(&tree{checker: c, text: text, file: c.Fset.File(token.Pos(base))}, root, s)
}

// bind returns the tree for one node of outer, with the names of a scope declared, or nil after a mistake.
func (c *checker) bind(outer *tree, root ast.Expr, s scope) *tree {
	t := &tree{checker: c, scope: s, text: outer.text, file: outer.file, parts: map[types.Object]Part{}}
	// The checker finds a scope by position, so each gets a position of its own.
	at := token.Pos(c.Fset.AddFile("", -1, 1).Base())
	t.names = types.NewScope(c.Types.Scope(), at, at+1, "expression")
	before := len(*c.mistakes)
	t.root = astutil.Apply(root, t.replaceGrouped, nil).(ast.Expr)
	if len(*c.mistakes) > before {
		return nil
	}
	ast.Inspect(t.root, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			t.declareName(id.Name)
		}
		return true
	})
	return t
}

func (t *tree) declareVar(name string, typ types.Type, part Part) {
	v := types.NewVar(token.NoPos, t.Types, name, typ)
	if t.names.Insert(v) == nil {
		t.parts[v] = part
	}
}

func (t *tree) declareName(name string) {
	s := t.scope
	for _, side := range s.sides {
		if side.Name == name && side.Optional {
			t.declareVar(name, types.NewPointer(side.Type), side)
		} else if side.Name == name {
			t.declareVar(name, side.Type, side)
		}
	}
	if s.grouped != nil {
		if key := s.grouped.keyNamed(name); key != nil {
			t.declareVar(name, key.Expr.Type, key)
		}
	} else if path := t.field(s.row, name); path != nil {
		t.declareVar(name, path.Last().Type(), Field(name))
	}
	switch {
	case name == "event" && s.grouped == nil && s.row != noFields:
		t.declareVar(name, types.NewPointer(s.row), Event{})
	case name == "item" && s.item != nil:
		t.declareVar(name, s.item, Item{})
	case name == "rowtime" && s.rowtime:
		t.declareVar(name, t.Imports["time"].Scope().Lookup("Time").Type(), RowTime{})
	case name == "window" && s.window:
		t.declareVar(name, t.Stream.Scope().Lookup("Window").Type(), Window{})
	case name == "cond":
		param := types.NewTypeParam(types.NewTypeName(token.NoPos, t.Types, "T", nil), types.Universe.Lookup("any").Type())
		t.declareCond(name, param, param)
	case t.Imports[name] != nil && t.Types.Scope().Lookup(name) == nil:
		t.names.Insert(types.NewPkgName(token.NoPos, t.Types, name, t.Imports[name]))
	}
}

// condFunc is the part that the name cond stands for.
type condFunc struct{}

func (t *tree) declareCond(name string, branch types.Type, params ...*types.TypeParam) {
	anyBool := types.NewInterfaceType(nil, []types.Type{types.NewUnion([]*types.Term{types.NewTerm(true, types.Typ[types.Bool])})})
	anyBool.MarkImplicit()
	condition := types.NewTypeParam(types.NewTypeName(token.NoPos, t.Types, "Condition", nil), anyBool)
	f := t.newFunc(name, append(params, condition), t.tuple(condition, branch, branch), t.tuple(branch))
	if t.names.Insert(f) == nil {
		t.parts[f] = condFunc{}
	}
}

func (t *tree) isCond(call *ast.CallExpr) bool {
	id, ok := call.Fun.(*ast.Ident)
	return ok && t.parts[t.names.Lookup(id.Name)] == condFunc{} && len(call.Args) == 3
}

func (t *tree) newFunc(name string, typeParams []*types.TypeParam, params, results *types.Tuple) *types.Func {
	return types.NewFunc(token.NoPos, t.Types, name, types.NewSignatureType(nil, nil, typeParams, params, results, false))
}

func (t *tree) tuple(of ...types.Type) *types.Tuple {
	vars := make([]*types.Var, len(of))
	for i, typ := range of {
		vars[i] = types.NewParam(token.NoPos, t.Types, "", typ)
	}
	return types.NewTuple(vars...)
}

// replaceGrouped turns each aggregate, and each repeat of a key's expression, into a variable.
// The variable's name is the source text, so that positions and the checker's messages stay right.
func (t *tree) replaceGrouped(cursor *astutil.Cursor) bool {
	s := t.scope.grouped
	node, ok := cursor.Node().(ast.Expr)
	if s == nil || !ok {
		return true
	}
	switch node.(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	}
	switch cursor.Parent().(type) {
	case *ast.DeferStmt, *ast.GoStmt: // these take a call, not a variable
		return true
	}
	text := t.source(node.Pos(), node.End())
	if key := s.keyNamed(text); key != nil {
		t.declareVar(text, key.Expr.Type, key)
	} else if call, ok := node.(*ast.CallExpr); !ok || !isAggregate(call) {
		return true
	} else if a := t.aggregate(call); a != nil {
		t.declareVar(text, a.Result, a)
	}
	cursor.Replace(&ast.Ident{NamePos: node.Pos(), Name: text})
	return false
}

func (s *Stream) keyNamed(text string) *KeyPart {
	for _, key := range s.Key {
		if key.Name == text {
			return key
		}
	}
	for _, key := range s.Key {
		if key.Expr.Source == text {
			return key
		}
	}
	return nil
}

func (t *tree) typeCheck(node ast.Expr) error {
	t.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{},
	}
	return types.CheckExpr(t.Fset, t.Types, t.names.Pos(), node, t.info)
}

// value checks the tree as a value of its own type. It returns nil after a mistake, also an earlier one.
func (t *tree) value() *Expr {
	if t == nil {
		return nil
	}
	if err := t.typeCheck(t.root); err != nil {
		t.typeMistake(err)
		return nil
	}
	tv := t.info.Types[t.root]
	if _, several := tv.Type.(*types.Tuple); several || !tv.IsValue() || tv.IsNil() {
		t.blame(t.root, t.source(t.root.Pos(), t.root.End())+" is not one value with a type", "use a field, or a function with one result")
		return nil
	}
	if tv.Value != nil && !t.fits(types.Default(tv.Type)) {
		t.blame(t.root, "the constant is too large", "use one that fits an int64 or a float64")
		return nil
	}
	return t.finish()
}

// fits reports whether the tree can be assigned to the type, which then also is the type of its constants.
func (t *tree) fits(want types.Type) bool {
	// These names are no identifiers, so they hide nothing.
	take, cond := "take "+want.String(), "cond "+want.String()
	t.names.Insert(t.newFunc(take, nil, t.tuple(want), nil))
	t.declareCond(cond, want)
	t.renameConds(t.root, cond)
	defer t.renameConds(t.root, "cond")
	return t.typeCheck(&ast.CallExpr{Fun: ast.NewIdent(take), Args: []ast.Expr{t.root}}) == nil
}

// renameConds picks the cond for the calls that give the whole value, so that their branches take the wanted type.
func (t *tree) renameConds(node ast.Expr, name string) {
	if call, ok := ast.Unparen(node).(*ast.CallExpr); ok && t.isCond(call) {
		call.Fun = &ast.Ident{NamePos: call.Pos(), Name: name}
		t.renameConds(call.Args[1], name)
		t.renameConds(call.Args[2], name)
	}
}

// finish returns the Expr of a tree that has passed the type checker, unless it uses a name in a way that Go code could not.
func (t *tree) finish() *Expr {
	before := len(*t.mistakes)
	ast.PreorderStack(t.root, nil, func(n ast.Node, outer []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && t.isCond(call) {
			t.spells(call, t.info.TypeOf(call))
		}
		x, _ := n.(ast.Expr)
		if path := t.path(x); t.scope.decoded && t.job.isNeverRead(t.scope.row, path) {
			t.blame(n, path.String()+" is never read from a record, so it is always zero", `export the field, and drop any json:"-"`)
			return false
		}
		id, _ := n.(*ast.Ident)
		switch t.parts[t.info.Uses[id]].(type) {
		case condFunc:
			if call, ok := outer[len(outer)-1].(*ast.CallExpr); !ok || call.Fun != id || !t.isCond(call) {
				t.blame(id, "cond can only be called", "write cond(condition, then, else)")
			}
		case *Aggregate:
			if t.isAddressed(id, outer) {
				t.blame(id, "an aggregate has no address", "a pointer field takes it as it is; otherwise pass it to a function of your own")
			}
		}
		return true
	})
	if len(*t.mistakes) > before {
		return nil
	}
	return t.expr()
}

// isAddressed reports whether the outer nodes take the address of node, or of a part of it.
func (t *tree) isAddressed(node ast.Expr, outer []ast.Node) bool {
	if _, isPointer := Deref(t.info.TypeOf(node)); len(outer) == 0 || isPointer {
		return false
	}
	switch n := outer[len(outer)-1].(type) {
	case *ast.UnaryExpr:
		return n.Op == token.AND
	case *ast.SliceExpr:
		_, isArray := t.info.TypeOf(node).Underlying().(*types.Array)
		return isArray
	case *ast.ParenExpr:
		return t.isAddressed(n, outer[:len(outer)-1])
	case *ast.SelectorExpr:
		if method, ok := t.info.Uses[n.Sel].(*types.Func); ok {
			_, isPointer := Deref(method.Signature().Recv().Type())
			return isPointer
		}
		return t.isAddressed(n, outer[:len(outer)-1])
	}
	return false
}

// condition checks the tree as a bool.
func (t *tree) condition() *Expr {
	e := t.value()
	if e == nil || Is(e.Type, types.IsBoolean) {
		return e
	}
	fix := "compare it, as in " + e.Source + " != 0"
	if elem, isPointer := Deref(e.Type); isPointer && Is(elem, types.IsBoolean) {
		fix = "write " + e.Source + " != nil && *" + e.Source
	} else if isPointer {
		fix = "compare it, as in " + e.Source + " != nil"
	} else if Is(e.Type, types.IsString) {
		fix = "compare it, as in " + e.Source + ` != ""`
	}
	t.blame(t.root, "a condition must be a bool, but this is "+t.typeName(e.Type), fix)
	return nil
}
