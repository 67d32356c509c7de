package emit

import (
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/names"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// job declares the constructor, the worker and, where it is wanted, main.
func (e *emitter) job() *jen.Statement {
	name, constructor := e.Spec.Name.Value, Constructor(e.Spec.Name.Value)
	wire := e.names.Global("wire" + names.Exported(name))

	code := jen.Const().Id("_").Op("=").Add(e.rt("job", "GeneratedForV1")).Line().Line()
	if HasMain(e.Package) {
		job := jen.Id(constructor).Call()
		if slices.ContainsFunc(e.Sources, (*check.Source).IsGo) {
			job.Dot("Alone").Call()
		}
		code.Func().Id("main").Params().Block(job.Dot("Main").Call()).Line().Line()
	}
	var settings []jen.Code
	for _, s := range e.Spec.Settings {
		settings = append(settings, jen.Lit(s.Path).Op(":").Lit(s.Value))
	}
	typ, j := JobType(name), e.local("j")
	handles, setup := e.handles()
	code.Commentf("%s is the job %s. Go code reaches its go connectors, and streamtest all of them, through Sources and Sinks.", typ, name).Line().
		Type().Id(typ).Struct(append([]jen.Code{jen.Op("*").Add(e.rt("job", "Job"))}, handles...)...).Line().Line()
	create := jen.Add(j).Op(":=").Op("&").Id(typ).Values(keyed("Job", jen.Op("&").Add(e.rt("job", "Job"), lines(
		keyed("Graph", e.rt("engine", "Graph").Add(lines(append(e.graph(), keyed("Wire", jen.Id(wire)))...))),
		keyed("Settings", e.rt("config", "Values").Add(lines(settings...))),
	))))
	code.Commentf("%s returns the job, ready to run.", constructor).Line().
		Func().Id(constructor).Params().Op("*").Id(typ).Block(slices.Concat([]jen.Code{create}, setup, []jen.Code{jen.Return(j)})...).Line().Line()

	worker := jen.Op("*").Add(e.rt("engine", "Worker"))
	code.Commentf("%s runs every stream of the job on one of the engine's workers.", e.worker).Line().
		Type().Id(e.worker).Struct(append([]jen.Code{worker}, e.fields...)...).Line().Line()
	build := e.local("w").Op(":=").Op("&").Id(e.worker).Values(keyed("Worker", e.local("base")))
	return code.Func().Id(wire).Params(e.local("base").Add(worker)).Block(append([]jen.Code{build}, e.wiring...)...)
}

func (e *emitter) graph() []jen.Code {
	var sources, steps, sinks []jen.Code
	for _, s := range e.Sources {
		sources = append(sources, e.sourceDef(s))
	}
	for _, s := range e.Steps {
		steps = append(steps, e.stepDef(s))
	}
	for _, s := range e.Sinks {
		sinks = append(sinks, e.sinkDef(s))
	}
	list := func(kind string, items []jen.Code) jen.Code {
		if len(items) == 0 {
			return jen.Null()
		}
		return keyed(kind+"s", jen.Index().Add(e.rt("engine", kind), lines(items...)))
	}
	def := []jen.Code{keyed("Name", jen.Lit(e.Spec.Name.Value)), keyed("Digest", jen.Lit(blankDigest))}
	if e.Sources[0].Spec.Connector.Value == "kafka" {
		def = append(def, keyed("Cluster", e.rt("connector/kafka", "OpenCluster")))
	}
	return append(def, list("Source", sources), list("Step", steps), list("Sink", sinks), e.rowsDef())
}

func (e *emitter) sourceDef(s *check.Source) jen.Code {
	def := []jen.Code{keyed("Name", jen.Lit(s.Out.Name)), was(s.Spec.Was), e.opener(s.Spec.Connector.Value, "OpenSource"), e.formatDef("sources." + s.Out.Name)}
	var watched []string
	for _, path := range e.Watched[s] {
		watched = append(watched, e.wireName(path))
	}
	if len(watched) > 0 {
		def = append(def, keyed("Watched", stringList(watched)))
	}
	if e.Kept[s.Out] {
		def = append(def, keyed("Keep", jen.True()))
	}
	switch {
	case len(s.Table) > 0:
		def = append(def, keyed("Table", jen.True()))
	case !s.IsTimed():
		def = append(def, keyed("Proctime", jen.True()))
	case e.IsValuesOnly(s):
		def = append(def, keyed("ValuesOnly", jen.True()))
	}
	return jen.Values(def...)
}

func (e *emitter) stepDef(s plan.Step) jen.Code {
	def := []jen.Code{keyed("Name", jen.Lit(s.Out.Name)), was(s.Spec.Was), keyed("Kind", jen.Lit(kindOf(s))), keyed("Inputs", stringList(s.Inputs)), keyed("Layout", jen.Lit(s.Layout))}
	for i, d := range []time.Duration{s.Delay, s.Holds(), s.Reach()} {
		if d > 0 {
			def = append(def, keyed([]string{"Delay", "Holds", "Reach"}[i], e.duration(d)))
		}
	}
	if w := s.Spec.Window; w != nil && w.Early > 0 {
		def = append(def, keyed("Early", e.duration(w.Early)))
	} else if s.Spec.Operation() == spec.FixedWindows && !s.Cascaded {
		def = append(def, keyed("Previewed", jen.True()))
	}
	def = append(def, e.backfillDef(s)...)
	if s.HoldsEvents() {
		def = append(def, keyed("Events", jen.Lit(s.EventLayout())))
	}
	return jen.Values(append(def, jen.Line().Add(keyed("Basis", jen.Lit(s.Basis))))...)
}

func was(past spec.Past) jen.Code {
	if len(past) == 0 {
		return jen.Null()
	}
	return keyed("Was", stringList(past.Names()))
}

// wireName returns a field's name as records spell it.
func (e *emitter) wireName(path check.Path) (name string) {
	for _, field := range path {
		if wire := e.Shapes.FieldOf(field); wire != nil {
			name += "." + wire.Name
		}
	}
	return name[1:]
}

// opener links a connector in. Package job brings files, the standard streams and go itself.
func (e *emitter) opener(connector, function string) jen.Code {
	if connector == "file" || connector == "stdout" || connector == "go" {
		return jen.Null()
	}
	return keyed("Open", e.rt("connector/"+connector, function))
}

func keyed(key string, value jen.Code) jen.Code { return jen.Id(key).Op(":").Add(value) }

// lines is the braces of a composite literal, with one item on each line.
func lines(items ...jen.Code) jen.Code {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

func stringList(items []string) jen.Code {
	return jen.Index().String().ValuesFunc(func(g *jen.Group) {
		for _, item := range items {
			g.Lit(item)
		}
	})
}
