package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
)

// accumulatorType declares the struct that holds all of a stream's aggregates for one key,
// and returns its name and the field of each.
func (e *emitter) accumulatorType(s plan.Step) (string, map[*check.Aggregate]string) {
	name, members := e.names.Global(identifier(s.Out.Name)+"Acc"), memberNamer("merge", "mergeRest", "code")
	fieldOf := map[*check.Aggregate]string{}
	var fields, merges, setMerges []jen.Code
	for _, a := range s.Aggregates {
		if first := keeper(s.Stream, a); first != a {
			fieldOf[a] = fieldOf[first]
			continue
		}
		want := a.Func
		if i := slices.IndexFunc(s.Select, func(out *check.Assignment) bool { return out.Value.Source == a.Source }); i >= 0 {
			want = s.Select[i].Field.Last().Name()
		}
		field := members.Global(identifier(want))
		fieldOf[a] = field
		var args []jen.Code
		for _, arg := range a.TypeArgs {
			args = append(args, e.names.Type(arg))
		}
		pkg := "agg"
		if a.Sketch {
			pkg = "agg/sketch"
		}
		fields = append(fields, jen.Id(field).Add(e.rt(pkg, a.Accumulator)).Types(args...).Comment(oneLine(a.Source)))
		if a.IsSet() && overlaps(s) {
			setMerges = append(setMerges, e.merge(a, field))
		} else {
			merges = append(merges, e.merge(a, field))
		}
	}
	var codes []jen.Code
	for i, a := range s.Stored {
		if slices.ContainsFunc(s.Stored[:i], func(earlier *check.Aggregate) bool { return fieldOf[earlier] == fieldOf[a] }) {
			continue
		}
		args := []jen.Code{e.local("c")}
		for _, t := range a.TypeArgs {
			if a.Picks || a.IsUsers() {
				args = append(args, e.bin.Func(t))
			}
		}
		codes = append(codes, e.local("acc").Dot(fieldOf[a]).Dot("Code").Call(args...))
	}
	e.decls.Line().Line().Type().Id(name).Struct(fields...)
	method := func(method string, param jen.Code, body []jen.Code) {
		e.decls.Line().Line().Func().Params(e.local("acc").Op("*").Id(name)).Id(method).Params(param).Block(body...)
	}
	other := e.local("other").Op("*").Id(name)
	if len(setMerges) > 0 {
		method("mergeRest", other, merges)
		merges = slices.Concat(setMerges, []jen.Code{e.local("acc").Dot("mergeRest").Call(e.local("other"))})
	}
	method("merge", other, merges)
	method("code", e.local("c").Op("*").Add(e.names.Qual(bingen.Path, "Coder")), codes)
	return name, fieldOf
}

// keeper returns the aggregate whose accumulator a uses: quantiles of the same values share the first one's.
func keeper(s *check.Stream, a *check.Aggregate) *check.Aggregate {
	return s.Aggregates[slices.IndexFunc(s.Aggregates, func(other *check.Aggregate) bool {
		return other == a || a.Values != "" && other.Values == a.Values
	})]
}

// overlaps reports whether an event may count in several of the step's windows.
func overlaps(s plan.Step) bool { return s.Spec.Window != nil && s.Spec.Window.Every > 0 }

// setFuncs returns the fields of window.Funcs by which overlapping windows count distinct values without merging them.
func (e *emitter) setFuncs(s plan.Step, accType string, fieldOf map[*check.Aggregate]string) []jen.Code {
	var sets []jen.Code
	set := jen.Op("*").Add(e.rt("agg", "Distinct"))
	for _, a := range s.Aggregates {
		if a.IsSet() && overlaps(s) {
			sets = append(sets, jen.Func().Params(e.local("acc").Op("*").Id(accType)).Add(set).Block(jen.Return(jen.Op("&").Add(e.local("acc")).Dot(fieldOf[a]))))
		}
	}
	if sets == nil {
		return nil
	}
	return []jen.Code{
		keyed("Sets", jen.Index().Func().Params(jen.Op("*").Id(accType)).Add(set).Add(lines(sets...))),
		keyed("MergeRest", jen.Parens(jen.Op("*").Id(accType)).Dot("mergeRest")),
	}
}

// merge merges one field of the local other into that of the local acc.
func (e *emitter) merge(a *check.Aggregate, field string) jen.Code {
	into, from := e.local("acc").Dot(field), jen.Op("&").Add(e.local("other")).Dot(field)
	if !a.IsUsers() {
		return into.Dot("Merge").Call(from)
	}
	deep, part := jen.Nil(), e.local("part")
	if isShared(a.TypeArgs[0]) {
		deep = e.bin.Func(a.TypeArgs[0])
	}
	if a.MergesPointer {
		part = jen.Op("&").Add(part)
	}
	return jen.If(jen.List(e.local("part"), e.local("left")).Op(":=").Add(into).Dot("Take").Call(from, deep), e.local("left")).
		Block(jen.Add(into).Dot("Open").Call().Dot("Merge").Call(part))
}

// isShared reports whether a value of t and its plain copy may share memory that can change.
func isShared(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return isShared(u.Elem())
	case *types.Struct:
		return !check.IsTime(t) && slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return isShared(f.Type()) })
	}
	return true
}

// result gives the value of one aggregate of the local acc.
func (f frame) result(a *check.Aggregate) jen.Code {
	switch {
	case a.IsUsers():
		return f.rt("agg", "ResultOf").Call(jen.Op("&").Add(f.accumulator(a)), jen.Parens(jen.Op("*").Add(f.names.Type(a.TypeArgs[0]))).Dot("Result"))
	case a.Func == "quantile":
		return f.accumulator(a).Dot("Result").Call(jen.Lit(a.Q))
	}
	return f.accumulator(a).Dot("Result").Call()
}

// add adds the row to one aggregate of the local acc.
func (f frame) add(a *check.Aggregate) jen.Code {
	for other, field := range f.aggregates {
		if field == f.aggregates[a] && other.Source < a.Source { // of those that share an accumulator, one adds to it
			return jen.Null()
		}
	}
	var code, args []jen.Code
	var guards []*jen.Statement // innermost last
	if a.If != nil {
		guards = append(guards, jen.If(f.header(a.If.Parts)))
	}
	for i, in := range a.Inputs {
		if in.Expr == nil {
			args = append(args, jen.Int64().Call(f.w("Time")))
			continue
		}
		value := f.expr(in.Expr)
		elem, isPointer := check.Deref(in.Expr.Type)
		if isPointer {
			v := f.local([]string{"v", "by"}[i])
			guards = append(guards, jen.If(jen.Add(v).Op(":=").Add(f.header(in.Expr.Parts)), jen.Add(v).Op("!=").Nil()))
			value = jen.Op("*").Add(v)
		}
		switch {
		case in.Form == check.AsIs:
			args = append(args, value)
		case in.Form == check.Pointer:
			args = append(args, f.local("v"))
		case in.Form == check.Kept:
			args = append(args, f.keep(value, elem))
		case in.Form == check.Converted:
			args = append(args, f.convert(value, elem, in.As))
		case in.Form == check.Instant:
			args = append(args, jen.Int64().Call(f.rt("eventtime", "FromTime").Call(value)))
		case in.Form == check.KeyBytes && check.Is(elem, types.IsString):
			args = append(args, f.convert(value, elem, types.Typ[types.String]))
		case in.Form == check.KeyBytes:
			code, args = append(code, f.writeKey(value, elem)), append(args, f.w("Key").Dot("Take").Call())
		}
	}
	if a.Stamped {
		args = append(args, f.w("Stamp"))
	}
	call := f.accumulator(a)
	if a.IsUsers() {
		call.Dot("Open").Call()
	}
	call.Dot("Add").Call(args...)
	if copies := f.copies(a); len(copies) > 0 {
		call = jen.If(call).Block(copies...)
	}
	code = append(code, call)
	for _, guard := range slices.Backward(guards) {
		code = []jen.Code{guard.Block(code...)}
	}
	return statements(code)
}

// keep copies a string of type t.
func (e *emitter) keep(value jen.Code, t types.Type) jen.Code {
	text := types.Typ[types.String]
	return e.convert(e.w("Keep").Call(e.convert(value, t, text)), text, t)
}

// copies replaces what an aggregate has just kept with copies that borrow nothing.
func (f frame) copies(a *check.Aggregate) (code []jen.Code) {
	for i, t := range a.TypeArgs {
		if !a.Picks || !check.Borrows(t) {
			continue
		}
		kept := f.accumulator(a).Dot([]string{"Value", "By"}[i])
		var clone jen.Code
		if check.Is(t, types.IsString) {
			clone = f.keep(kept, t)
		} else {
			clone = f.names.Qual(bingen.Path, "Clone").Call(kept, f.bin.Func(t))
		}
		code = append(code, jen.Add(kept).Op("=").Add(clone))
	}
	return code
}
