package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/bingen"
)

// An Aggregate is one call such as sum(Amount), with the accumulator of package agg that computes it.
type Aggregate struct {
	Source string // as written
	Func   string // without If
	Inputs []Input
	If     *Expr
	Result types.Type

	// Q is the constant of a quantile. Those with the same Values can share an accumulator.
	Q      float64
	Values string

	Accumulator string
	Sketch      bool // the accumulator is in package sketch
	TypeArgs    []types.Type
	Picks       bool // it keeps one of its values, and TypeArgs are the types of what it keeps
	Stamped     bool // it breaks ties by the reading order
	Counts      bool // it has a result even if it saw nothing

	MergesPointer bool // the Merge of the user's type takes a pointer
}

// IsUsers reports whether a type of the user's computes it. That is then its one type argument.
func (a *Aggregate) IsUsers() bool { return a.Func == userAggregate }

// IsSet reports whether it keeps every different value.
func (a *Aggregate) IsSet() bool { return a.Func == "countDistinct" }

// An Input is one argument of an accumulator's Add. A row for which a pointer input is nil is skipped.
type Input struct {
	Expr *Expr // nil for the row's time
	Form Form
	As   types.Type // for Converted
}

// A Form says how an input's value is passed.
type Form int

// The forms.
const (
	AsIs      Form = iota
	Converted      // to another number type
	Instant        // a time, as int64 nanoseconds
	KeyBytes
	Omitted // it only matters whether it is nil
	Pointer // as the pointer that it is
	Kept    // a string, as a copy that lasts
)

// A function describes an aggregate function. build fills in the aggregate for arguments of the
// given types, or says what it takes instead.
type function struct {
	usage string
	args  []int
	build func(a *Aggregate, of []types.Type) (takes string)
}

var aggregates = map[string]function{
	"count":          {"count() or count(x)", []int{0, 1}, buildCount},
	"sum":            {"sum(x)", []int{1}, buildSum},
	"avg":            {"avg(x)", []int{1}, buildAvg},
	"stddev":         {"stddev(x)", []int{1}, overFloats("Stddev")},
	"min":            {"min(x)", []int{1}, extreme("Min")},
	"max":            {"max(x)", []int{1}, extreme("Max")},
	"first":          {"first(x)", []int{1}, pickBy("MinBy")},
	"last":           {"last(x)", []int{1}, pickBy("Last")},
	"minBy":          {"minBy(x, y)", []int{2}, pickBy("MinBy")},
	"maxBy":          {"maxBy(x, y)", []int{2}, pickBy("MaxBy")},
	"countDistinct":  {"countDistinct(x)", []int{1}, buildDistinct},
	"approxDistinct": {"approxDistinct(x)", []int{1}, sketched(buildDistinct)},
	"quantile":       {"quantile(x, q)", []int{2}, sketched(overFloats("Quantile"))},
	userAggregate:    {"agg[T](x)", []int{1}, nil},
}

var int64Type, float64Type types.Type = types.Typ[types.Int64], types.Typ[types.Float64]

const takesNumber = "a number"

func buildCount(a *Aggregate, _ []types.Type) string {
	a.Inputs = slices.DeleteFunc(a.Inputs, func(in Input) bool { _, isPointer := Deref(in.Expr.Type); return !isPointer })
	for i := range a.Inputs {
		a.Inputs[i].Form = Omitted
	}
	a.Accumulator, a.Result, a.Counts = "Count", int64Type, true
	return ""
}

// buildSum widens small types, in which a sum would soon overflow or lose digits.
func buildSum(a *Aggregate, of []types.Type) string {
	if !Is(of[0], IsNumber) {
		return takesNumber
	}
	a.Accumulator, a.Result = "IntSum", int64Type
	if Is(of[0], types.IsFloat) {
		a.Accumulator, a.Result = "FloatSum", float64Type
	}
	switch of[0].Underlying().(*types.Basic).Kind() {
	case types.Int, types.Int64, types.Uint, types.Uint64, types.Float64:
		a.Result = of[0]
	}
	a.TypeArgs, a.Inputs[0].Form, a.Inputs[0].As = []types.Type{a.Result}, Converted, a.Result
	return ""
}

func buildAvg(a *Aggregate, of []types.Type) string {
	if !Is(of[0], types.IsInteger) {
		return overFloats("FloatAvg")(a, of)
	}
	a.Accumulator, a.TypeArgs, a.Result = "IntAvg", of, float64Type
	return ""
}

func overFloats(accumulator string) func(*Aggregate, []types.Type) string {
	return func(a *Aggregate, of []types.Type) string {
		if !Is(of[0], IsNumber) {
			return takesNumber
		}
		a.Accumulator, a.Result, a.Inputs[0].Form, a.Inputs[0].As = accumulator, float64Type, Converted, float64Type
		return ""
	}
}

const takesOrdered = "a number, string or time to compare"

func extreme(accumulator string) func(*Aggregate, []types.Type) string {
	return func(a *Aggregate, of []types.Type) string {
		if IsTime(of[0]) {
			a.Inputs = append(a.Inputs, a.Inputs[0])
			return pickBy(accumulator+"By")(a, append(of, of[0]))
		}
		if !Is(of[0], types.IsOrdered) {
			return takesOrdered
		}
		a.Accumulator, a.TypeArgs, a.Result, a.Picks = accumulator, of, of[0], true
		return ""
	}
}

func pickBy(accumulator string) func(*Aggregate, []types.Type) string {
	return func(a *Aggregate, of []types.Type) string {
		by := int64Type
		switch {
		case len(of) == 1:
			a.Inputs = append(a.Inputs, Input{Form: Instant})
		case IsTime(of[1]):
			a.Inputs[1].Form = Instant
		case Is(of[1], types.IsOrdered):
			by = of[1]
		default:
			return takesOrdered
		}
		a.Accumulator, a.TypeArgs, a.Result, a.Picks, a.Stamped = accumulator, []types.Type{of[0], by}, of[0], true, true
		return ""
	}
}

const takesKeyable = "a string, number, bool, time or byte array"

func buildDistinct(a *Aggregate, of []types.Type) string {
	if !isKeyable(of[0]) {
		return takesKeyable
	}
	a.Accumulator, a.Result, a.Counts, a.Inputs[0].Form = "Distinct", int64Type, true, KeyBytes
	return ""
}

func sketched(build func(*Aggregate, []types.Type) string) func(*Aggregate, []types.Type) string {
	return func(a *Aggregate, of []types.Type) string {
		a.Sketch = true
		return build(a, of)
	}
}

// fraction returns the q of a quantile.
func (t *tree) fraction(arg ast.Expr, perRow scope) float64 {
	inner := t.bind(t, arg, perRow)
	e := inner.value()
	if e == nil {
		return 0
	}
	value := inner.info.Types[inner.root].Value
	if value == nil || !Is(e.Type, IsNumber) {
		t.blame(arg, "the q of a quantile must be a constant number", "write one from 0 to 1, such as 0.99")
		return 0
	}
	q, _ := constant.Float64Val(value)
	if q < 0 || q > 1 {
		t.blame(arg, "the q of a quantile must be from 0 to 1, but this is "+value.String(), "write 0.5 for the median, and 0.99 for the 99th percentile")
	}
	return q
}

// canonical spells expressions without their spacing and comments.
func canonical(exprs []ast.Expr) string {
	var b strings.Builder
	_ = format.Node(&b, token.NewFileSet(), &ast.CompositeLit{Elts: exprs}) // a Builder does not fail
	return b.String()
}

// callee returns the name that is called, and the T of agg[T].
func callee(call *ast.CallExpr) (name string, typeArg ast.Expr) {
	fun := call.Fun
	if index, ok := fun.(*ast.IndexExpr); ok {
		fun, typeArg = index.X, index.Index
	}
	if id, ok := fun.(*ast.Ident); ok && (typeArg == nil || strings.TrimSuffix(id.Name, "If") == userAggregate) {
		return id.Name, typeArg
	}
	return "", nil
}

// isAggregate tells aggregates from other calls. With several arguments, min and max are Go's own.
func isAggregate(call *ast.CallExpr) bool {
	name, _ := callee(call)
	_, ok := aggregates[strings.TrimSuffix(name, "If")]
	return ok && (name != "min" && name != "max" || len(call.Args) <= 1)
}

// aggregate checks a call and adds it to the stream, once however often it is written. It returns nil after a mistake.
func (t *tree) aggregate(call *ast.CallExpr) *Aggregate {
	s := t.scope.grouped
	name, typeArg := callee(call)
	a := &Aggregate{Source: t.source(call.Pos(), call.End())}
	if i := slices.IndexFunc(s.Aggregates, func(other *Aggregate) bool { return other.Source == a.Source }); i >= 0 {
		return s.Aggregates[i]
	}
	var conditional bool
	a.Func, conditional = strings.CutSuffix(name, "If")
	f, args, usage := aggregates[a.Func], call.Args, aggregates[a.Func].usage
	if conditional {
		args = args[:max(len(args)-1, 0)]
		usage = strings.NewReplacer("()", "If(condition)", "[T](", "If[T](", "(", "If(", ")", ", condition)").Replace(usage)
	}
	if !slices.Contains(f.args, len(args)) || conditional && len(call.Args) == 0 || call.Ellipsis.IsValid() {
		t.blame(call, "wrong number of arguments for "+name, "write "+usage)
		return nil
	}
	if a.IsUsers() && typeArg == nil {
		t.blame(call, name+" needs the type that computes it", "write "+usage+", where T has the methods Add, Merge and Result")
		return nil
	}
	before, perRow := len(*t.mistakes), s.perRow()
	if a.Func == "quantile" {
		a.Values = canonical(slices.Concat(args[:1], call.Args[2:]))
		a.Q, args = t.fraction(args[1], perRow), args[:1]
	}
	var of []types.Type
	for _, arg := range args {
		if e := t.bind(t, arg, perRow).value(); e != nil {
			elem, _ := Deref(e.Type)
			a.Inputs, of = append(a.Inputs, Input{Expr: e}), append(of, elem)
		}
	}
	if conditional {
		a.If = t.bind(t, call.Args[len(call.Args)-1], perRow).condition()
	}
	if len(*t.mistakes) > before {
		return nil
	}
	if a.IsUsers() {
		if !t.buildUser(a, typeArg, args[0]) {
			return nil
		}
	} else if takes := f.build(a, of); takes != "" {
		t.blame(args[len(args)-1], fmt.Sprintf("%s takes %s, but this is %s", name, takes, t.typeName(of[len(of)-1])),
			"pass a field that is, or convert it with a function")
		return nil
	}
	for _, kept := range a.TypeArgs {
		if err := bingen.Storable(kept, t.Types); err != nil {
			t.blame(call, name+" must store its value, but "+err.Error(), "aggregate a plain field of it instead")
			return nil
		}
		if !t.spells(call, kept) {
			return nil
		}
	}
	s.Aggregates = append(s.Aggregates, a)
	return a
}
