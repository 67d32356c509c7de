package emit

import (
	"go/types"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/shape"
)

// pathValues is the function that gives the values of the fields in a sink's path.
func (e *emitter) pathValues(s *check.Sink, t types.Type) jen.Code {
	var cases []jen.Code
	seen := map[string]bool{}
	for _, f := range s.PathFields {
		if seen[f.Name] {
			continue
		}
		seen[f.Name] = true
		field := e.local("row").Dot(f.Name)
		if _, isPointer := check.Deref(f.Path.Last().Type()); isPointer {
			value := jen.Return(e.pathValue(f, jen.Op("*").Add(field)))
			cases = append(cases, jen.Case(jen.Lit(f.Name)).Block(jen.If(field.Clone().Op("!=").Nil()).Block(value)))
		} else {
			cases = append(cases, jen.Case(jen.Lit(f.Name)).Block(jen.Return(e.pathValue(f, field))))
		}
	}
	return jen.Func().Params(e.local("row").Op("*").Add(e.names.Type(t)), e.local("field").String()).Add(e.rt("connector", "Value")).Block(
		jen.Switch(e.local("field")).Block(cases...),
		jen.Return(e.rt("connector", "Value").Values()),
	)
}

func (e *emitter) pathValue(f *check.PathField, value jen.Code) jen.Code {
	switch f.Wire.Kind {
	case shape.Time:
		return e.rt("connector", "TimeValue").Call(value)
	case shape.String:
		return e.rt("connector", "TextValue").Call(value)
	case shape.Bool:
		return e.rt("connector", "BoolValue").Call(value)
	}
	return e.rt("connector", "IntegerValue").Call(value, jen.Lit(int(f.Tag.Unit)))
}

// pathFields lists the fields as the path has them.
func pathFields(s *check.Sink) jen.Code {
	var written []string
	for _, f := range s.PathFields {
		written = append(written, strings.TrimSuffix(f.Name+":"+f.Layout, ":"))
	}
	return stringList(written)
}
