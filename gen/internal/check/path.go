package check

import (
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec/diag"
)

// A PathField is a field whose value chooses a row's file.
type PathField struct {
	config.PathField
	Path Path
	Wire *shape.Type // behind the pointer, if it is one
	Tag  shape.Tag
}

// filePath checks the {Field}s in the path of a file sink.
func (c *checker) filePath(s *Sink) {
	text := s.Spec.Path
	if strings.HasPrefix(text.Value, "s3://") {
		c.report(text, "a sink cannot write to S3", "write to a folder with roll, and copy its complete files there")
	}
	fields := config.PathFields(text.Value)
	for i, f := range fields {
		mistake := f.Check(text.Value, fields[i+1:])
		if mistake == nil {
			mistake = c.pathField(s, f)
		}
		if mistake != nil {
			c.mistakes.Add(text.MistakeAt(f.Start, f.End, mistake.Cause, mistake.Fix))
		}
	}
}

func (c *checker) pathField(s *Sink, f config.PathField) *config.Mistake {
	row := s.From.Type
	if s.From.Mixed != nil {
		return &config.Mistake{Cause: c.mixes(s.From), Fix: "write it to a path with no fields"}
	}
	path := c.field(row, f.Name)
	if path == nil {
		return &config.Mistake{Cause: fmt.Sprintf("%s has no field %s", c.typeName(row), f.Name), Fix: diag.Suggest(f.Name, c.fieldNames(row))}
	}
	for _, embedded := range path[:len(path)-1] {
		if _, is := Deref(embedded.Type()); is {
			return &config.Mistake{Cause: f.Name + " lies behind an embedded pointer", Fix: "embed the struct itself, without *"}
		}
	}
	elem, _ := Deref(path.Last().Type())
	field := &PathField{PathField: f, Path: path, Wire: c.job.Shapes.Of(elem), Tag: c.job.Shapes.TagOf(path.Last())}
	kind := field.Wire.Kind
	isInteger := (kind == shape.Int || kind == shape.Uint) && field.Tag.Decimal < 0
	switch {
	case kind == shape.Time && f.Layout == "":
		return &config.Mistake{Cause: f.Name + " is a time, which needs a layout", Fix: "for a folder a day, write {" + f.Name + ":2006-01-02}"}
	case f.Layout != "" && kind != shape.Time && (!isInteger || field.Tag.Unit == 0):
		return &config.Mistake{Cause: f.Name + " is not a time, so it takes no layout", Fix: `make it a time.Time, or an integer with a tag such as stream:"unit=ms"`}
	case kind != shape.Time && kind != shape.String && kind != shape.Bool && !isInteger:
		return &config.Mistake{Cause: f.Name + " cannot name a file", Fix: "use a string, an integer, a bool or a time"}
	}
	s.PathFields = append(s.PathFields, field)
	return nil
}
