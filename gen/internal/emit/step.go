package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// step declares a stream that holds state.
func (e *emitter) step(s plan.Step) {
	map[spec.Operation]func(plan.Step){
		spec.FixedWindows: e.fixedWindows, spec.Sessions: e.sessions, spec.Dedup: e.dedup, spec.Running: e.running, spec.Reorder: e.reorder,
		spec.IntervalJoin: e.join, spec.AsOfJoin: e.join, spec.TableJoin: e.join, spec.Process: e.process, spec.AsyncLookup: e.lookup,
	}[s.Spec.Operation()](s)
}

func (e *emitter) port(s plan.Step) jen.Code { return e.w("Port").Call(jen.Lit(s.Out.Name)) }

// head returns how a step's inlet begins, and the row's key. exprs are all that the inlet evaluates.
func (e *emitter) head(s plan.Step, exprs []*check.Expr) (code []jen.Code, key jen.Code) {
	f := e.over("in")
	build, key := f.keyBytes(s.Key)
	return append([]jen.Code{e.unlessPreview(s), e.rowtime(s.Stream, exprs), f.unless(s.Where, "where")}, build...), key
}

// headFilters is the number of statements in a head before those that build the key.
const headFilters = 3

func (e *emitter) unlessPreview(s plan.Step) jen.Code {
	if !s.Cascaded {
		return jen.Null()
	}
	return jen.If(e.w("Preview")).Block(jen.Return().Comment("the row is not final"))
}

// An aggregation is the code that all steps with aggregates share.
type aggregation struct {
	frame
	step       plan.Step
	typ        string // of its accumulator
	fire, rank string // methods of the worker
}

func (e *emitter) aggregation(s plan.Step) *aggregation {
	a := &aggregation{frame: e.over("in"), step: s, fire: e.members.Global(methodName("fire", s.Out.Name))}
	a.typ, a.aggregates = e.accumulatorType(s)
	return a
}

func (a *aggregation) method(name string) jen.Code {
	return jen.Parens(jen.Op("*").Id(a.typ)).Dot(name)
}

func (a *aggregation) accParam() jen.Code { return a.local("acc").Op("*").Id(a.typ) }

// adds adds the local in to the local acc.
func (a *aggregation) adds() (code []jen.Code) {
	for _, aggregate := range a.step.Aggregates {
		code = append(code, a.add(aggregate))
	}
	return code
}

// adder declares adds as a method, for a step that aggregates at the owner.
func (a *aggregation) adder() string {
	s := a.step
	name := a.members.Global(methodName("add", s.Out.Name))
	a.emitter.method(name, "adds an event to one key of streams."+s.Out.Name+".", []jen.Code{a.accParam(), a.param("in", s.In)},
		append([]jen.Code{a.rowtime(s.Stream, s.AggregateExprs())}, a.adds()...))
	return name
}

// firing declares the method that makes a row from an accumulator.
func (a *aggregation) firing() {
	s, f := a.step.Stream, a.frame
	params := []jen.Code{a.local("key").String(), a.accParam()}
	if s.Spec.Window != nil {
		params = append(params, a.local("win").Add(a.rt("stream", "Window")))
	}
	var body []jen.Code
	body, f.keys = a.keyParts(s)
	body = append(body, a.rowtime(s, s.OutputExprs()))
	if s.Top == nil {
		body = append(body, f.makeRow(s)...)
	} else {
		var offer []jen.Code
		code, _ := f.buildRow(s)
		offer, a.rank = a.top(s)
		body = append(append(body, code...), offer...)
	}
	a.emitter.method(a.fire, "makes the row of one key of streams."+s.Out.Name+".", params, body)
}

func (a *aggregation) windowFuncs() jen.Code {
	funcs := []jen.Code{keyed("Merge", a.method("merge")), keyed("Code", a.method("code")), keyed("Fire", a.w(a.fire))}
	funcs = append(funcs, a.setFuncs(a.step, a.typ, a.aggregates)...)
	if a.rank != "" {
		funcs = append(funcs, keyed("Rank", a.w(a.rank)))
	}
	return a.rt("window", "Funcs").Types(jen.Id(a.typ)).Add(lines(funcs...))
}
