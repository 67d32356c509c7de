package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
)

// exchange wires an operator whose events go to the owner of their key, and declares the inlet that sends them.
// build returns the constructor's call, given the port and the keyed.Events.
func (e *emitter) exchange(s plan.Step, operator jen.Code, build func(port, events jen.Code) jen.Code) {
	field := e.field(s.Out.Name, operator)
	var events []jen.Code
	if !s.SendsAll {
		events = append(events, keyed("Part", e.fieldsCoder(s.Out.Name+" input", s.In, s.Sent)))
	}
	if s.SendsAll || s.Late != nil {
		events = append(events, keyed("Whole", e.bin.Value(s.In)), keyed("Layout", jen.Lit(s.EventLayout())))
	}
	if s.KeepsEvents {
		events = append(events, keyed("Keep", jen.True()))
	}
	e.wiring = append(e.wiring, e.w(field).Op("=").Add(build(e.port(s), e.rt("keyed", "Events").Types(e.names.Type(s.In)).Values(events...))))

	body, key := e.head(s, s.HeadExprs())
	if s.Spec.IsInTimeOrder() { // before the key is built, which must then be taken
		body = slices.Insert(body, headFilters, jen.Code(jen.If(e.w(field).Dot("IsLate").Call()).Block(append(e.aside(s.Late, s.In), jen.Return())...)))
	}
	e.inlet(s.Stream, append(body, e.w(field).Dot("Add").Call(key, e.local("in"))))
}

// fieldsCoder describes the fields of an input that a step reads at the owner.
func (e *emitter) fieldsCoder(name string, t types.Type, fields []check.Path) jen.Code {
	var body []jen.Code
	for _, field := range fields {
		body = append(body, e.bin.Call(field.Last().Type(), jen.Op("&").Add(e.selector("in", field))))
	}
	name = e.names.Global(methodName("code", name))
	e.decls.Line().Line().Func().Id(name).Params(e.local("c").Op("*").Add(e.names.Qual(bingen.Path, "Coder")), e.param("in", t)).Block(body...)
	return jen.Id(name)
}

func (e *emitter) ttl(s plan.Step) jen.Code {
	if s.Spec.TTL.Length == 0 {
		return e.rt("keyed", "Forever")
	}
	return e.rt("keyed", "TTL").Call(e.duration(s.Spec.TTL.Length))
}

func (e *emitter) dedup(s plan.Step) {
	pass := e.pass(s, "takes the first event of a key in streams."+s.Out.Name+".")
	e.exchange(s, jen.Op("*").Add(e.rt("keyed", "Dedup")).Types(e.names.Type(s.In)), func(port, events jen.Code) jen.Code {
		return e.rt("keyed", "NewDedup").Call(port, e.ttl(s), events, e.w(pass))
	})
}

func (e *emitter) reorder(s plan.Step) {
	pass := e.pass(s, "takes the rows of a key in the reading order, so that the last one wins.")
	e.exchange(s, jen.Op("*").Add(e.rt("keyed", "Exchange")).Types(e.names.Type(s.In), jen.Struct()), func(port, events jen.Code) jen.Code {
		return e.rt("keyed", "NewOrder").Call(port, events, e.w(pass))
	})
}

// pass declares the method that makes a row from an event that its step lets through.
func (e *emitter) pass(s plan.Step, doc string) string {
	name := e.members.Global(methodName("pass", s.Out.Name))
	e.method(name, doc, []jen.Code{e.param("in", s.In)}, append([]jen.Code{e.rowtime(s.Stream, s.OutputExprs())}, e.over("in").makeRow(s.Stream)...))
	return name
}

func (e *emitter) running(s plan.Step) {
	a := e.aggregation(s)
	args := []jen.Code{e.names.Type(s.In), jen.Id(a.typ)}
	funcs := []jen.Code{keyed("Add", e.w(a.adder())), keyed("Code", a.method("code")), keyed("Fire", e.w(a.fire))}
	if s.Out.DeletesDownstream() {
		funcs = append(funcs, keyed("Deletes", jen.True()))
	}
	e.exchange(s, jen.Op("*").Add(e.rt("keyed", "Running")).Types(args...), func(port, events jen.Code) jen.Code {
		return e.rt("keyed", "NewRunning").Call(port, e.ttl(s), events, e.rt("keyed", "RunningFuncs").Types(args...).Add(lines(funcs...)))
	})
	a.firing()
}

func (e *emitter) sessions(s plan.Step) {
	a := e.aggregation(s)
	args := []jen.Code{e.names.Type(s.In), jen.Id(a.typ)}
	late := e.members.Global(methodName("late", s.Out.Name))
	funcs := e.rt("window", "SessionFuncs").Types(args...).Add(lines(keyed("Funcs", a.windowFuncs()), keyed("Add", e.w(a.adder())), keyed("Late", e.w(late))))
	e.exchange(s, jen.Op("*").Add(e.rt("window", "Sessions")).Types(args...), func(port, events jen.Code) jen.Code {
		return e.rt("window", "NewSessions").Call(port, e.duration(s.Spec.Window.Size), e.windowOptions(s), events, funcs)
	})
	e.method(late, "takes a row of "+s.Late.Name+".", []jen.Code{e.param("in", s.In)}, e.aside(s.Late, s.In))
	a.firing()
}

// flatten declares the inlet of a stream that makes a row for each element of a list.
func (e *emitter) flatten(s *check.Stream) {
	each := e.members.Global(methodName("flatten", s.Out.Name))
	f, i, items, index := e.over("in"), e.local("i"), e.local("items"), e.local("index")
	stamped := func() *jen.Statement { return e.w("Stamp").Dot("Index") }
	loop := []jen.Code{jen.For(jen.Add(i).Op(":=").Range().Add(items)).Block(
		stamped().Op("++"),
		e.w(each).Call(e.local("in"), jen.Op("&").Add(items).Index(i)),
	)}
	if !isFlattened(s.From) { // else the outer flatten's count goes on, so that any depth keeps its order
		loop = []jen.Code{
			jen.Add(index).Op(":=").Add(stamped()),
			stamped().Op("=").Add(e.rt("eventtime", "SubIndex")).Call(index),
			loop[0],
			stamped().Op("=").Add(index),
		}
	}
	e.inlet(s, append([]jen.Code{e.rowtime(s, s.InputExprs()), f.unless(s.Where, "where"), jen.Add(items).Op(":=").Add(f.expr(s.Flatten))}, loop...))
	e.method(each, "makes the row of streams."+s.Out.Name+" for one item.", []jen.Code{e.param("in", s.In), e.param("item", s.Item)},
		slices.Concat([]jen.Code{e.rowtime(s, s.OutputExprs())}, f.makeRow(s)))
}

// isFlattened reports whether the rows of all the feeds come from a flatten, with no step in between.
func isFlattened(feeds []*check.Feed) bool {
	return !slices.ContainsFunc(feeds, func(f *check.Feed) bool {
		s := f.Stream
		return s == nil || s.IsStep() || s.Flatten == nil && !isFlattened(s.From)
	})
}
