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
	name, members := e.names.Global(identifier(s.Out.Name)+"Acc"), memberNamer("merge", "code")
	fieldOf := map[*check.Aggregate]string{}
	var fields, merges []jen.Code
	for _, a := range s.Aggregates {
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
		fields = append(fields, jen.Id(field).Add(e.rt("agg", a.Accumulator)).Types(args...).Comment(oneLine(a.Source)))
		merges = append(merges, e.local("acc").Dot(field).Dot("Merge").Call(jen.Op("&").Add(e.local("other")).Dot(field)))
	}
	var codes []jen.Code
	for _, a := range s.Stored {
		args := []jen.Code{e.local("c")}
		for _, t := range a.TypeArgs {
			if a.Picks {
				args = append(args, e.bin.Func(t))
			}
		}
		codes = append(codes, e.local("acc").Dot(fieldOf[a]).Dot("Code").Call(args...))
	}
	receiver := e.local("acc").Op("*").Id(name)
	e.decls.Line().Line().Type().Id(name).Struct(fields...).Line().Line().
		Func().Params(receiver).Id("merge").Params(e.local("other").Op("*").Id(name)).Block(merges...).Line().Line().
		Func().Params(receiver).Id("code").Params(e.local("c").Op("*").Add(e.names.Qual(bingen.Path, "Coder"))).Block(codes...)
	return name, fieldOf
}

// add adds the row to one aggregate of the local acc.
func (f frame) add(a *check.Aggregate) jen.Code {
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
	call := f.accumulator(a).Dot("Add").Call(args...)
	if copies := f.copies(a); len(copies) > 0 {
		call = jen.If(call).Block(copies...)
	}
	code = append(code, call)
	for _, guard := range slices.Backward(guards) {
		code = []jen.Code{guard.Block(code...)}
	}
	return statements(code)
}

// copies replaces what an aggregate has just kept with copies that borrow nothing.
func (f frame) copies(a *check.Aggregate) (code []jen.Code) {
	for i, t := range a.TypeArgs {
		if !a.Picks || !check.Borrows(t) {
			continue
		}
		kept := f.accumulator(a).Dot([]string{"Value", "By"}[i])
		var clone jen.Code
		if text := types.Typ[types.String]; check.Is(t, types.IsString) {
			clone = f.convert(f.w("Keep").Call(f.convert(kept, t, text)), text, t)
		} else {
			clone = f.names.Qual(bingen.Path, "Clone").Call(kept, f.bin.Func(t))
		}
		code = append(code, jen.Add(kept).Op("=").Add(clone))
	}
	return code
}
