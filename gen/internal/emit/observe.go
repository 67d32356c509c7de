package emit

import (
	"cmp"
	"fmt"
	"go/types"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// observe shows a row of a feed, of type t, to --tap, and counts it if a step has made it.
func (e *emitter) observe(f *check.Feed, t types.Type, row jen.Code) (code []jen.Code) {
	if e.tapped[f.Name] == nil {
		e.tapped[f.Name] = t
	}
	if s := f.Stream; s != nil && s.Out == f && s.IsStep() {
		code = append(code, e.w("Made").Call())
	}
	return append(code, e.w("Tap").Call(jen.Lit(f.Name), row))
}

// rowsDef lists all that --tap can name.
func (e *emitter) rowsDef() jen.Code {
	rows := jen.Dict{}
	for name, t := range e.tapped {
		rows[jen.Lit(name)] = jen.New(e.names.Type(t))
	}
	return keyed("Rows", jen.Map(jen.String()).Any().Values(rows))
}

// kindOf names a step's operation for people.
func kindOf(s plan.Step) string {
	op := s.Spec.Operation()
	if j := s.Spec.Join; j != nil {
		return map[spec.Operation]string{spec.AsOfJoin: "as-of ", spec.TableJoin: "table "}[op] + cmp.Or(j.KindText.Value, "inner") + " join"
	}
	w := s.Spec.Window
	switch {
	case w == nil:
		return map[spec.Operation]string{spec.Dedup: "dedup", spec.Running: "running", spec.Reorder: "order", spec.Process: "process", spec.AsyncLookup: "lookup"}[op]
	case w.Months > 0:
		return fmt.Sprintf("%s %dmo", w.Kind, w.Months)
	case w.Every > 0:
		return fmt.Sprintf("%s %s every %s", w.Kind, brief.Replace(w.Size.String()), brief.Replace(w.Every.String()))
	}
	return fmt.Sprintf("%s %s", w.Kind, brief.Replace(w.Size.String()))
}

// brief drops the parts of a duration that are zero.
var brief = strings.NewReplacer("h0m0s", "h", "m0s", "m")
