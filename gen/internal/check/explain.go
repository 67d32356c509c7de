package check

import (
	"errors"
	"go/ast"
	"go/scanner"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// habits are spellings from SQL and other languages, with what Go has in their place.
var habits = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`'[^']{2,}'|''`), `Go strings take double quotes, as in Category == "books"`},
	{regexp.MustCompile(`(?i)(^|\s)(and|or|not)\s`), "expressions are Go: write &&, || and !"},
	{regexp.MustCompile(`[^=!<>:]=[^=]|<>`), "compare with == and !="},
	{regexp.MustCompile(`\(\s*\*\s*\)`), "write count()"},
	{regexp.MustCompile(`(?i)\(\s*distinct\s`), "write countDistinct(x)"},
	{regexp.MustCompile(`\?.*:`), "write cond(condition, then, else)"},
	{regexp.MustCompile(`(?i)\sis\s+(not\s+)?null`), "compare a pointer with nil"},
}

func (c *checker) syntaxMistake(text spec.Text, err error) {
	list, _ := errors.AsType[scanner.ErrorList](err)
	fix := "write one Go expression"
	for _, habit := range habits {
		if habit.pattern.MatchString(text.Value) {
			fix = habit.fix
		}
	}
	at := min(list[0].Pos.Offset, len(text.Value))
	cause := strings.NewReplacer("expected 'EOF'", "expected an operator", "found 'EOF'", "found the end", "found newline", "found the end of the line").Replace(list[0].Msg)
	c.mistakes.Add(text.MistakeAt(at, min(at+1, len(text.Value)), cause, fix))
}

// typeMistake reports the type checker's error at the node that it is about.
func (t *tree) typeMistake(err error) {
	e, _ := errors.AsType[types.Error](err)
	var node, parent ast.Node = t.root, nil
	ast.PreorderStack(t.root, nil, func(n ast.Node, outer []ast.Node) bool {
		if n.Pos() == e.Pos && len(outer) > 0 {
			node, parent = n, outer[len(outer)-1]
		}
		return true
	})
	cause, _, _ := strings.Cut(e.Msg, "\n")
	fix := "expressions are Go, checked against the package beside job.yaml"
	id, _ := node.(*ast.Ident)
	switch selector, _ := parent.(*ast.SelectorExpr); {
	case selector != nil && selector.Sel == id && strings.Contains(cause, "undefined"):
		fix = diag.Suggest(id.Name, t.members(selector.X))
	case id != nil && cause == "undefined: "+id.Name:
		cause, fix = t.undefined(id.Name, selector != nil)
	case strings.Contains(cause, "does not satisfy ~bool"):
		cause, fix = "the first argument of cond must be a bool", "compare it, as in cond(X != 0, then, else)"
	case strings.HasPrefix(cause, "cannot use nil") && strings.HasSuffix(cause, "to cond"):
		fix = "make the other branch a pointer, as in cond(condition, new(x), nil)"
	case strings.Contains(cause, "types *") || strings.Contains(cause, "type *") || strings.Contains(cause, "and *"):
		fix = "a pointer may be nil: write X != nil && *X > 0, or cond(X != nil, *X, 0)"
	case strings.Contains(cause, "mismatched types"):
		fix = "convert one side, as in float64(x)"
	case strings.Contains(cause, "does not match inferred type"):
		fix = "give both branches of cond one type"
	}
	t.blame(node, cause, fix)
}

func (t *tree) members(x ast.Expr) (names []string) {
	if id, ok := x.(*ast.Ident); ok {
		if pkg, ok := t.info.Uses[id].(*types.PkgName); ok {
			return slices.DeleteFunc(pkg.Imported().Scope().Names(), func(name string) bool { return !ast.IsExported(name) })
		}
	}
	if t.info.TypeOf(x) == nil {
		return nil
	}
	elem, _ := Deref(t.info.TypeOf(x))
	if _, ok := elem.Underlying().(*types.Struct); ok {
		names = t.fieldNames(elem)
	}
	for method := range types.NewMethodSet(types.NewPointer(elem)).Methods() {
		if method.Obj().Exported() || method.Obj().Pkg() == t.Types {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

func (t *tree) undefined(name string, isQualifier bool) (cause, fix string) {
	s := t.scope
	base, _ := strings.CutSuffix(name, "If")
	sideWith := slices.IndexFunc(s.sides, func(side *Side) bool { return t.field(side.Type, name) != nil })
	switch _, isAggregate := aggregates[base]; {
	case isAggregate:
		return name + " is an aggregate, which cannot be used here", "aggregates go in the select of a stream with a window or a ttl, not within each other; having names the output field"
	case name == "window":
		return "there is no window here", "window.Start and window.End are for the select and having of a stream with a window, outside aggregates"
	case name == "item":
		return "there is no item here", "item is for the select of a stream with flatten"
	case name == "rowtime":
		return "rowtime is what this expression gives", "name the field that holds the event's time"
	case s.grouped != nil && (name == "event" || t.field(s.grouped.In, name) != nil):
		return name + " is not part of the key, so a row sums up many of it", "add it to key, or aggregate it, as in sum(" + name + ") or last(" + name + ")"
	case sideWith >= 0:
		return "undefined: " + name, "name the side, as in " + s.sides[sideWith].Name + "." + name
	case isQualifier && len(s.sides) == 0 && t.feeds[name] != nil:
		return "undefined: " + name, "only the select of a join names its sides; name a field by itself, or select the value and test it in having"
	case name == "null" || name == "NULL":
		return "undefined: " + name, "write nil"
	case isQualifier && len(s.sides) == 0 && name == strings.ToLower(name) && len(name) > 1 && !slices.ContainsFunc(t.known(), func(k string) bool { return strings.EqualFold(k, name) }):
		return "undefined: " + name, `if it is a package, import it in the job's Go code, as in import _ "` + name + `"`
	}
	return "undefined: " + name, diag.Suggest(name, t.known())
}

// known lists the names that a mistyped one may have meant.
func (t *tree) known() (names []string) {
	if s := t.scope.grouped; s != nil {
		for _, key := range s.Key {
			names = append(names, key.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(aggregates)) {
			names = append(names, name, name+"If")
		}
	} else {
		names = append(t.fieldNames(t.scope.row), "event")
	}
	for _, side := range t.scope.sides {
		names = append(names, side.Name)
	}
	for _, name := range t.Types.Scope().Names() {
		if _, isType := t.Types.Scope().Lookup(name).(*types.TypeName); !isType {
			names = append(names, name)
		}
	}
	return append(names, "rowtime", "window", "cond")
}
