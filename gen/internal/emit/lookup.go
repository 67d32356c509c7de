package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
)

// lookup declares the inlet that starts a call, and the methods that take its outcome.
func (e *emitter) lookup(s plan.Step) {
	def, name, result := s.Spec.Lookup, s.Out.Name, s.Lookup.Result
	args := []jen.Code{e.names.Type(s.In), e.names.Type(result.Type)}
	field := e.field(name, jen.Op("*").Add(e.rt("lookup", "Lookup")).Types(args...))

	body, key := e.head(s, s.HeadExprs())
	add := e.w(field).Dot("AddUnkeyed").Call(e.local("in"))
	if len(s.Key) > 0 {
		add = e.w(field).Dot("Add").Call(key, e.local("in"))
	}
	e.inlet(s.Stream, append(body, add))

	pass, f := e.members.Global(methodName("pass", name)), e.over("in")
	f.sides = map[*check.Side]string{result: "found"}
	e.method(pass, "makes the row of streams."+name+" from an event and what was found for it.", []jen.Code{e.param("in", s.In), e.param("found", result.Type)},
		append([]jen.Code{e.rowtime(s.Stream, s.OutputExprs())}, f.makeRow(s.Stream)...))

	options := []jen.Code{keyed("Concurrency", jen.Lit(def.Concurrency)), keyed("Timeout", e.duration(def.Timeout)), keyed("Retries", jen.Lit(def.Retries))}
	funcs := []jen.Code{keyed("Call", f.expr(s.Lookup.Func)), keyed("Code", e.bin.Value(s.In)), keyed("Layout", jen.Lit(s.EventLayout())), keyed("Pass", e.w(pass))}
	if def.Cache > 0 {
		options = append(options, keyed("Cache", e.duration(def.Cache)))
	}
	if def.Skips {
		failed := e.members.Global(methodName("failed", name))
		e.method(failed, "takes a row of "+s.Failed.Name+".", []jen.Code{e.param("in", s.In)}, e.aside(s.Failed, s.In))
		options, funcs = append(options, keyed("Skip", jen.True())), append(funcs, keyed("Failed", e.w(failed)))
	}
	e.wiring = append(e.wiring, e.w(field).Op("=").Add(e.rt("lookup", "New")).Call(e.port(s),
		e.rt("lookup", "Options").Values(options...), e.rt("lookup", "Funcs").Types(args...).Add(lines(funcs...))))
}
