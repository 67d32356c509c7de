package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// join declares an inlet for each side, and the method that makes a row from a pair.
func (e *emitter) join(s plan.Step) {
	j, name := s.Join, s.Out.Name
	args := []jen.Code{e.names.Type(j.Left.Type), e.names.Type(j.Right.Type)}
	operator := map[spec.Operation]string{spec.IntervalJoin: "Interval", spec.AsOfJoin: "AsOf", spec.TableJoin: "Table"}[s.Spec.Operation()]
	field := e.field(name, jen.Op("*").Add(e.rt("join", operator)).Types(args...))

	e.inlet(s.Stream, e.joinHead(s, field, j.Left))
	e.method(e.withs[s.Stream], "takes a row of "+j.With.Name+" into streams."+name+".", []jen.Code{e.param("in", j.Right.Type)}, e.joinHead(s, field, j.Right))

	pair, f := e.members.Global(methodName("pair", name)), e.over("left")
	f.sides = map[*check.Side]string{j.Left: "left", j.Right: "right"}
	e.method(pair, "makes the row of streams."+name+" for a pair.", []jen.Code{e.param("left", j.Left.Type), e.param("right", j.Right.Type)},
		append([]jen.Code{e.rowtime(s.Stream, s.OutputExprs())}, f.makeRow(s.Stream)...))

	funcs := []jen.Code{keyed("Left", e.sideCoder(name+" left", j.Left, s.Travel)), keyed("Right", e.sideCoder(name+" right", j.Right, s.Right)), keyed("Pair", e.w(pair))}
	if s.KeepsEvents {
		funcs = append(funcs, keyed("Keep", jen.True()))
	}
	if s.Unordered {
		funcs = append(funcs, keyed("Unordered", jen.True()))
	}
	e.wiring = append(e.wiring, e.w(field).Op("=").Add(e.newJoin(s, e.rt("join", "Funcs").Types(args...).Add(lines(funcs...)))))
}

func (e *emitter) newJoin(s plan.Step, funcs jen.Code) jen.Code {
	def, kind := s.Spec.Join, e.rt("join", "Inner")
	if def.KindText.IsSet() {
		kind = e.rt("join", names.Exported(def.KindText.Value))
	}
	switch op := s.Spec.Operation(); {
	case op == spec.AsOfJoin:
		return e.rt("join", "NewAsOf").Call(e.port(s), kind, funcs)
	case op == spec.TableJoin:
		return e.rt("join", "NewTable").Call(e.local("base"), jen.Lit(s.Out.Name), jen.Lit(def.With.Value), kind, funcs)
	case def.Between.IsSet():
		return e.rt("join", "NewInterval").Call(e.port(s), kind, e.duration(def.Lo), e.duration(def.Hi), funcs)
	}
	return e.rt("join", "NewExpiring").Call(e.port(s), e.ttl(s), funcs)
}

func (e *emitter) sideCoder(name string, side *check.Side, travel plan.Travel) jen.Code {
	if travel.SendsAll {
		return e.bin.Value(side.Type)
	}
	return e.fieldsCoder(name, side.Type, travel.Sent)
}

// joinHead is the body of one side's inlet.
func (e *emitter) joinHead(s plan.Step, operator string, side *check.Side) []jen.Code {
	f, method, exprs, where := e.over("in"), "Right", check.KeyExprs(side.Key), (*check.Expr)(nil)
	if side == s.Join.Left {
		method, exprs, where = "Left", s.HeadExprs(), s.Where
	}
	build, key := f.joinKey(s.Join, side)
	send := e.w(operator).Dot(method).Call(key, e.local("in"))
	if s.Late != nil {
		send = jen.If(jen.Op("!").Add(send)).Block(e.aside(s.Late, side.Type)...)
	}
	return slices.Concat([]jen.Code{e.unlessPreview(s), e.rowtime(s.Stream, exprs), f.unless(where, "where")}, build, []jen.Code{send})
}

// joinKey is keyBytes for one side of a join. Equal values give equal bytes on both sides, and nil equals nothing.
func (f frame) joinKey(j *check.Join, side *check.Side) (code []jen.Code, bytes jen.Code) {
	isPointer := func(part *check.KeyPart) bool { _, is := check.Deref(part.Expr.Type); return is }
	if !slices.ContainsFunc(slices.Concat(j.Left.Key, j.Right.Key), isPointer) {
		return f.keyBytes(side.Key)
	}
	for i, part := range side.Key {
		present := func(value jen.Code, t types.Type) []jen.Code {
			if isPointer(j.Left.Key[i]) || isPointer(j.Right.Key[i]) {
				return []jen.Code{f.w("Key").Dot("Bool").Call(jen.True()), f.writeKey(value, t)}
			}
			return []jen.Code{f.writeKey(value, t)}
		}
		elem, _ := check.Deref(part.Expr.Type)
		if !isPointer(part) {
			code = append(code, present(f.expr(part.Expr), elem)...)
			continue
		}
		v := f.local("v")
		code = append(code, jen.If(jen.Add(v).Op(":=").Add(f.header(part.Expr.Parts)), jen.Add(v).Op("!=").Nil()).Block(present(jen.Op("*").Add(v), elem)...).
			Else().Block(f.w("Key").Dot("Bool").Call(jen.False()), f.w("Key").Dot("Bool").Call(jen.Lit(side == j.Left)).Comment("nil equals nothing")))
	}
	return code, f.w("Key").Dot("Take").Call()
}
