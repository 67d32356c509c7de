package check

import (
	"cmp"
	"go/types"
	"slices"
	"time"
)

func (c *checker) source(s *Source) {
	if s.Out.Type == nil {
		return
	}
	c.job.Shapes.CheckRecord(c.job.Shapes.Of(s.Out.Type))
	c.schemed(s.Spec.Name, s.Spec.Format, s.Spec.Connector, s.Out.Type, true)
	c.csvRow(s.Spec.Format, s.Out.Type, true)
	if c.table(s); !s.IsTimed() || !s.Spec.Time.IsSet() {
		return
	}
	t := c.parse(s.Spec.Time, scope{row: s.Out.Type})
	if s.Time = t.value(); s.Time == nil {
		return
	}
	e := s.Time
	elem, _ := Deref(e.Type)
	switch {
	case e.Bare != nil && c.job.Shapes.FieldOf(e.Bare.Last()) == nil && !s.IsGo():
		t.blame(t.root, e.Bare.String()+" is never read from a record", `export the field, and drop any json:"-"`)
	case IsTime(e.Type) || IsTime(elem) && e.Bare != nil:
	case e.Bare != nil && Is(elem, IsNumber):
		tag := c.job.Shapes.TagAt(s.Out.Type, e.Bare)
		if s.TimeUnit = tag.Unit; tag.Meta == "timestamp" {
			s.TimeUnit = cmp.Or(tag.Unit, time.Millisecond)
		}
		if s.TimeUnit == 0 {
			t.blame(t.root, e.Bare.String()+" is a number with no unit", "tag the field `stream:\"unit=ms\"` (or s, us, ns)")
		}
	case Is(elem, IsNumber):
		t.blame(t.root, "time must be a time.Time or a field with a unit, but this is "+c.typeName(e.Type), "write time.UnixMilli("+e.Source+"), or time.Unix for seconds")
	default:
		t.blame(t.root, "time must be a time.Time or a field with a unit, but this is "+c.typeName(e.Type),
			"declare the field as time.Time; for text that is not RFC 3339, add a layout to its stream tag")
	}
	for _, path := range e.Always {
		if c.job.IsDecoded(path) && (e.Bare != nil || !c.job.IsOptional(path[len(path)-1:])) {
			s.TimeFields = append(s.TimeFields, path)
		}
	}
}

// IsDecoded reports whether a field of a source's type is filled from its records.
func (j *Job) IsDecoded(p Path) bool {
	for _, field := range p {
		if j.Shapes.FieldOf(field) == nil && (!field.Embedded() || field == p.Last()) {
			return false
		}
	}
	return true
}

// isNeverRead reports whether neither the decoder nor a type's own method fills a field of a source's type.
func (j *Job) isNeverRead(record types.Type, p Path) bool {
	owner := j.Shapes.Of(record)
	for _, field := range p {
		switch wire := j.Shapes.FieldOf(field); {
		case owner.Unmarshaler:
			return false
		case wire != nil:
			owner = wire.Type.Leaf()
		case !field.Embedded():
			return true
		}
	}
	return false
}

// areDecoded reports whether the rows of all the feeds are as their sources decoded them.
func areDecoded(feeds []*Feed) bool {
	return !slices.ContainsFunc(feeds, func(f *Feed) bool {
		if s := f.Stream; s != nil {
			return f == s.Out && s.Spec.Type.IsSet() || !areDecoded(s.From)
		}
		return f != f.Source.Out || f.Source.IsGo()
	})
}

// IsOptional reports whether the struct says that a record may lack the field.
func (j *Job) IsOptional(p Path) bool {
	return slices.ContainsFunc(p, func(field *types.Var) bool {
		_, isPointer := Deref(field.Type())
		wire := j.Shapes.FieldOf(field)
		return isPointer || wire != nil && wire.OmitEmpty
	})
}
