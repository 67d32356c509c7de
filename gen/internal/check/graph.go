package check

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// graph checks the sources, then each stream after those that it reads, then the sinks.
func (c *checker) graph() {
	for i, def := range c.job.Spec.Sources {
		if i == eventtime.MaxSources {
			c.report(def.Name, fmt.Sprintf("a job has at most %d sources", i), "list several topics in one source, or split the job")
		}
		s := &Source{Spec: def}
		s.Out = c.declare(&Feed{Name: def.Name.Value, Source: s, Type: c.structType(def.Type)})
		s.Invalid = c.declare(&Feed{Name: def.Name.Value + ".invalid", Source: s, Type: c.Stream.Scope().Lookup("Invalid").Type()})
		c.job.Sources = append(c.job.Sources, s)
		c.source(s)
	}
	var streams []*Stream
	for _, def := range c.job.Spec.Streams {
		s := &Stream{Spec: def}
		s.Out = c.declare(&Feed{Name: def.Name.Value, Stream: s})
		if def.CallsLate() || def.Broken {
			s.Late = c.declare(&Feed{Name: def.Name.Value + ".late", Stream: s})
		}
		if def.Lookup != nil || def.Broken {
			s.Failed = c.declare(&Feed{Name: def.Name.Value + ".failed", Stream: s})
		}
		streams = append(streams, s)
	}
	for _, s := range streams {
		c.visit(s)
	}
	for _, def := range c.job.Spec.Sinks {
		c.sink(def)
	}
}

func (c *checker) declare(f *Feed) *Feed {
	if c.feeds[f.Name] == nil {
		c.feeds[f.Name] = f
	}
	return f
}

// onWire checks the tags and field types of a feed that is read or written.
func (c *checker) onWire(f *Feed) {
	if f.Type != nil {
		c.job.Shapes.Of(f.Type)
	}
	if f.Mixed != nil {
		c.job.Shapes.Of(f.Mixed)
	}
}

func (c *checker) visit(s *Stream) {
	if _, seen := c.visiting[s]; seen {
		return
	}
	c.visiting[s] = true
	known := len(s.Spec.From) > 0
	for _, name := range s.Spec.From {
		known = c.input(s, name) && known
	}
	if s.Spec.Join != nil {
		known = c.joinInput(s) && known
	}
	for _, f := range s.Inputs() {
		s.Delay = max(s.Delay, f.Delay())
	}
	c.visiting[s] = false
	c.job.Streams = append(c.job.Streams, s)

	if s.Spec.Type.IsSet() {
		s.Out.Type = c.structType(s.Spec.Type)
	} else if known && !s.IsAggregated() && !s.Spec.Process.IsSet() && !s.Spec.Broken && len(s.Spec.Select) == 0 {
		s.Out.Type = s.In
	}
	if !known {
		return
	}
	if s.Late != nil && s.Join != nil && !types.Identical(s.In, s.Join.With.Type) {
		s.Late.Mixed = s.Join.With.Type
	}
	for _, aside := range []*Feed{s.Late, s.Failed} {
		if aside != nil {
			aside.Type = s.In
			c.onWire(aside)
		}
	}
	before := len(*c.mistakes)
	c.stream(s)
	c.sound[s] = len(*c.mistakes) == before && !s.Spec.Broken && s.Out.Type != nil
	c.checkUpdates(s)
}

// upstream returns what a stream reads under that name, once that is checked, or nil after a mistake.
func (c *checker) upstream(s *Stream, name spec.Text) *Feed {
	f := c.feed(name)
	switch {
	case f == nil:
		return nil
	case f.Stream != nil && c.visiting[f.Stream]:
		c.report(name, fmt.Sprintf("%s reads %s, which is made from it", s.Out.Name, f.Name), "streams cannot form a cycle; read a source or an earlier stream")
		return nil
	case f.Stream != nil:
		c.visit(f.Stream)
	}
	if f.Mixed != nil {
		c.report(name, c.mixes(f), "only a sink can read it")
		return nil
	}
	return f
}

func (c *checker) mixes(f *Feed) string {
	return fmt.Sprintf("%s has the events of both sides, %s and %s", f.Name, c.typeName(f.Type), c.typeName(f.Mixed))
}

// refusesTable reports a table that is read other than by a join.
func (c *checker) refusesTable(f *Feed, name spec.Text) bool {
	if f.isTable() {
		c.report(name, f.Name+" is a table, which holds rows rather than events", "name it as the with of a join")
	}
	return f.isTable()
}

// input adds one name of from to the stream, and reports whether its type is known and fits.
func (c *checker) input(s *Stream, name spec.Text) bool {
	f := c.upstream(s, name)
	if f == nil || c.refusesTable(f, name) {
		return false
	}
	s.From, f.Streams = append(s.From, f), append(f.Streams, s)
	if s.In == nil {
		s.In = f.Type
	}
	if f.Type != nil && !types.Identical(s.In, f.Type) {
		c.report(name, fmt.Sprintf("a union needs one type, but %s has %s and the inputs before it have %s", f.Name, c.typeName(f.Type), c.typeName(s.In)),
			"put a stream with type and select in between")
		return false
	}
	return f.Type != nil
}

func (c *checker) feed(name spec.Text) *Feed {
	f := c.feeds[name.Value]
	if f != nil || !name.IsSet() {
		return f
	}
	cause, fix := fmt.Sprintf("there is no source or stream %q", name.Value), diag.Suggest(name.Value, slices.Sorted(maps.Keys(c.feeds)))
	if base, side, _ := strings.Cut(name.Value, "."); c.feeds[base] != nil && side == "late" {
		cause, fix = "nothing is late in "+base, "name a stream that has a window, a join with between or asof, or a process in time order"
	} else if c.feeds[base] != nil && side == "failed" {
		cause, fix = base+" has no lookup, so nothing fails there", "name the stream that has the lookup, as in STREAM.failed"
	} else if c.feeds[base] != nil && side == "invalid" {
		cause, fix = base+" is a stream, and only sources have invalid records", "name the source, as in SOURCE.invalid"
	}
	c.report(name, cause, fix)
	return nil
}

// structType resolves a name such as Order or model.Order.
func (c *checker) structType(name spec.Text) types.Type {
	if !name.IsSet() {
		return nil
	}
	pkg, typeName := c.Types, name.Value
	if qualifier, rest, ok := strings.Cut(name.Value, "."); ok && c.Imports[qualifier] != nil {
		pkg, typeName = c.Imports[qualifier], rest
	}
	var structs []string
	for _, known := range pkg.Scope().Names() {
		obj, ok := pkg.Scope().Lookup(known).(*types.TypeName)
		if !ok || pkg != c.Types && !obj.Exported() {
			continue
		}
		named, _ := obj.Type().(interface{ TypeParams() *types.TypeParamList })
		_, isStruct := obj.Type().Underlying().(*types.Struct)
		switch usable := isStruct && (named == nil || named.TypeParams().Len() == 0); {
		case usable && known == typeName:
			return obj.Type()
		case usable:
			structs = append(structs, known)
		case known == typeName:
			c.report(name, typeName+" is not a plain struct", "name a struct type; for a generic one, declare an alias such as type Row = Page[Item]")
			return nil
		}
	}
	c.report(name, fmt.Sprintf("package %s has no struct %s", pkg.Name(), typeName), diag.Suggest(typeName, structs))
	return nil
}

func (c *checker) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Types {
			return ""
		}
		return p.Name()
	})
}
