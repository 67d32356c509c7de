package sample

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/streamgen/streamgen/spec"
)

// mentions lists, by field name, the literals that a job's expressions put beside a field,
// as in Side == "buy" or strings.HasPrefix(Path, "/api").
func mentions(job *spec.Job) map[string][]constant.Value {
	found := map[string][]constant.Value{}
	note := func(field, other ast.Expr) {
		literal, ok := other.(*ast.BasicLit)
		if name := fieldName(field); ok && name != "" {
			found[name] = append(found[name], constant.MakeFromLiteral(literal.Value, literal.Kind, 0))
		}
	}
	for _, s := range job.Streams {
		texts := []spec.Text{s.Where}
		for _, b := range slices.Concat(s.Key, s.Select) {
			texts = append(texts, b.Expr)
		}
		for _, text := range texts {
			expr, err := parser.ParseExpr(text.Value)
			if err != nil {
				continue // it was left out
			}
			for node := range ast.Preorder(expr) {
				switch n := node.(type) {
				case *ast.BinaryExpr:
					if n.Op.Precedence() == comparison {
						note(n.X, n.Y)
						note(n.Y, n.X)
					}
				case *ast.CallExpr:
					if _, isQualified := n.Fun.(*ast.SelectorExpr); isQualified && len(n.Args) == 2 {
						note(n.Args[0], n.Args[1])
					}
				}
			}
		}
	}
	return found
}

var comparison = token.EQL.Precedence()

func fieldName(expr ast.Expr) string {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return fieldName(e.X)
	}
	return ""
}

// constantsOf lists the constants that are declared with a named type, as an enumeration's are.
func constantsOf(t types.Type) []constant.Value {
	named, ok := t.(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	var values []constant.Value
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
			values = append(values, c.Val())
		}
	}
	return values
}
