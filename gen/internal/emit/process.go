package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/plan"
)

// process wires the user's type in as the state of each key.
func (e *emitter) process(s plan.Step) {
	own, emit := e.names.Type(s.Process.Type), e.members.Global(methodName("emit", s.Out.Name))
	method := func(name string) jen.Code { return keyed(name, jen.Parens(jen.Op("*").Add(own)).Dot(name)) }
	funcs := []jen.Code{method("OnEvent")}
	if s.Process.Timers {
		funcs = append(funcs, method("OnTimer"))
	}
	funcs = append(funcs, keyed("Code", e.bin.Value(s.Process.Type)), keyed("Emit", e.w(emit)))
	timing := "Rings"
	if s.Spec.IsInTimeOrder() {
		timing = "Sorts"
	}
	e.exchange(s, jen.Op("*").Add(e.rt("keyed", "Process")).Types(e.names.Type(s.In), own), func(port, events jen.Code) jen.Code {
		return e.rt("keyed", "NewProcess").Call(port, e.ttl(s), e.rt("keyed", timing), events,
			e.rt("keyed", "ProcessFuncs").Types(e.names.Type(s.In), own, e.names.Type(s.Out.Type)).Add(lines(funcs...)))
	})
	e.method(emit, "takes a row that streams."+s.Out.Name+" emits.", []jen.Code{e.param("out", s.Out.Type)},
		append([]jen.Code{e.rowtime(s.Stream, s.OutputExprs()), e.over("out").unless(s.Having, "having")}, e.forward(s.Out, e.local("out"))...))
}
