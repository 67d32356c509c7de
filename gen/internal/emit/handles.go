package emit

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/bingen"
	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/names"
)

// JobType returns the name of the type that a job's generated file exports.
func JobType(job string) string { return exported(job) + "Job" }

func exported(name string) string {
	if id := names.Exported(name); token.IsExported(id) {
		return id
	}
	return "X" + names.Exported(name)
}

// handles returns the job type's fields for its sources and sinks, and the statements that fill them in the local j.
func (e *emitter) handles() (fields, setup []jen.Code) {
	j := e.local("j")
	var members []jen.Code
	namer := memberNamer()
	add := func(kind, name string, row, detail jen.Code) {
		member := namer.Global(exported(name))
		members = append(members, jen.Id(member).Op("*").Add(e.rt("job", kind)).Types(row))
		setup = append(setup, jen.Add(j).Dot(kind+"s").Dot(member).Op("=").
			Add(e.rt("job", "New"+kind)).Types(row).Call(jen.Add(j).Dot("Job"), jen.Lit(name), detail))
	}
	for _, s := range e.Sources {
		add("Source", s.Out.Name, e.names.Type(s.Out.Type), e.timeFunc(s))
	}
	fields = append(fields, jen.Id("Sources").Struct(members...))
	members, namer = nil, memberNamer()
	for _, s := range e.Sinks {
		row := e.names.Type(s.From.Type)
		if s.From.Mixed != nil {
			row = jen.Interface()
		}
		add("Sink", s.Spec.Name.Value, row, e.updates(s))
	}
	return append(fields, jen.Id("Sinks").Struct(members...)), setup
}

// timeFunc declares the function that gives the time of an event sent as a Go value, if the event holds it.
func (e *emitter) timeFunc(s *check.Source) jen.Code {
	if s.Time == nil {
		return jen.Nil()
	}
	var body []jen.Code
	required := s.TimeFields
	if s.Time.Bare != nil {
		required = []check.Path{s.Time.Bare}
	}
	for _, path := range required {
		for i, field := range path {
			if _, isPointer := check.Deref(field.Type()); isPointer {
				body = append(body, jen.If(e.selector("in", path[:i+1]).Op("==").Nil()).Block(jen.Return(e.rt("eventtime", "Min"))))
			}
		}
	}
	name := e.names.Global(methodName("timeOf", s.Out.Name))
	e.decls.Line().Line().Func().Id(name).Params(e.param("in", s.Out.Type)).Add(e.rt("eventtime", "Time")).Block(append(body, jen.Return(e.eventTime(s)))...)
	return jen.Id(name)
}

// updates describes how a sink's rows replace earlier ones, if they do.
func (e *emitter) updates(s *check.Sink) jen.Code {
	key, replaces := s.Identity()
	if !replaces {
		return jen.Nil()
	}
	var body []jen.Code
	for _, path := range key {
		body = append(body, e.codeField(path))
	}
	name := e.names.Global(methodName("code", s.Spec.Name.Value) + "Key")
	e.decls.Line().Line().Func().Id(name).Add(e.coder(s.From.Type, body...))
	facts := []jen.Code{keyed("Key", jen.Id(name))}
	if s.Deletes() {
		facts = append(facts, keyed("Deletes", jen.True()))
	}
	if s.IsDatabase() {
		facts = append(facts, keyed("Database", jen.True()))
	}
	return jen.Op("&").Add(e.rt("job", "Updates")).Types(e.names.Type(s.From.Type)).Values(facts...)
}

// coder returns the signature and body of a binwire.Func whose value is the local in.
func (e *emitter) coder(t types.Type, body ...jen.Code) jen.Code {
	return jen.Params(e.local("c").Op("*").Add(e.names.Qual(bingen.Path, "Coder")), e.param("in", t)).Block(body...)
}

// codeField codes one field of the local in, and the pointers on the way to it.
func (e *emitter) codeField(path check.Path) jen.Code {
	i := slices.IndexFunc(path[:len(path)-1], func(v *types.Var) bool { _, is := check.Deref(v.Type()); return is })
	if i < 0 {
		return e.bin.Call(path.Last().Type(), jen.Op("&").Add(e.selector("in", path)))
	}
	elem, _ := check.Deref(path[i].Type())
	return e.names.Qual(bingen.Path, "Through").Call(e.local("c"), jen.Op("&").Add(e.selector("in", path[:i+1])), jen.Func().Add(e.coder(elem, e.codeField(path[i+1:]))))
}
