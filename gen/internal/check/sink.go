package check

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"time"

	"github.com/streamgen/streamgen/gen/internal/modelgen"
	"github.com/streamgen/streamgen/gen/internal/rowgen"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
)

// A Sink is a checked spec.Sink.
type Sink struct {
	Spec *spec.Sink
	From *Feed
	Key  []*shape.Field // the fields that identify a row there, if any must

	Ranking *Ranking // if it keeps the rows of a top as lists
	Record  *Record  // if fields set parts of its records

	PathFields []*PathField
}

// IsDatabase reports whether the sink holds one row for each key, in columns.
func (s *Sink) IsDatabase() bool {
	return slices.Contains([]string{"mysql", "postgres", "clickhouse", "redis", "elasticsearch"}, s.Spec.Connector.Value)
}

// IsStore reports whether the sink takes keyed rows rather than lines.
func (s *Sink) IsStore() bool { return s.IsDatabase() || s.Spec.Connector.Value == "kafka" }

// A rowKey is the fields of a feed that tell its rows apart.
type rowKey struct {
	key, window []Path
	per         []Path // under top
	lacks       string // what no field holds, if that is so
	lacksKey    bool
}

func (c *checker) sink(def *spec.Sink) {
	s := &Sink{Spec: def, From: c.feed(def.From)}
	c.job.Sinks = append(c.job.Sinks, s)
	if s.From == nil || c.refusesTable(s.From, def.From) {
		return
	}
	if s.From.Mixed != nil && (s.IsDatabase() || len(def.Key) > 0) {
		c.report(def.From, c.mixes(s.From), "write it to a file, or to Kafka with no key")
		return
	}
	defer func() { s.From.Sinks = append(s.From.Sinks, s) }()
	before := len(*c.mistakes)
	if c.schemed(def.Name, def.Format, def.Connector, s.From.Type, false); s.From.Mixed != nil && modelgen.Handles(def.Format.Value) {
		c.report(def.From, c.mixes(s.From), "write it as JSON, since a schema describes one type")
	}
	if c.csvRow(def.Format, s.From.Type, false); s.From.Mixed != nil && def.Format.Value == "csv" {
		c.report(def.From, c.mixes(s.From), "write it as JSON, since a header describes one type")
	}
	if c.onWire(s.From); s.From.Type == nil || def.Broken || len(*c.mistakes) > before {
		return
	}
	c.filePath(s)
	fields := c.job.Shapes.Of(s.From.Type).Fields
	if s.IsDatabase() {
		fields = rowgen.Columns(c.job.Shapes.Of(s.From.Type))
	}
	c.record(s)
	for _, path := range c.ranked(s, c.sinkKey(s)) {
		i := slices.IndexFunc(fields, func(f *shape.Field) bool { return slices.Equal(f.Path, path) })
		if i < 0 {
			c.report(def.Name, fmt.Sprintf("%s identifies a row, but is not written to this sink", path), "export the field, and drop any - in its tags")
		} else if !slices.Contains(s.Key, fields[i]) {
			s.Key = append(s.Key, fields[i])
		}
	}
	if !s.IsDatabase() {
		fields = s.Key
	}
	if len(*c.mistakes) == before && s.IsStore() && len(s.Key) > 0 {
		if err := rowgen.Check(fields, s.Key); err != nil {
			c.report(def.Name, err.Error(), "change the fields of "+c.typeName(s.From.Type)+", or the sink's key")
		}
	}
	if len(*c.mistakes) == 0 && s.IsDatabase() && !isAggregates(s.From) {
		s.From = c.reorder(s)
	}
}

// isSound reports whether the streams that lead to a feed are free of mistakes.
func (c *checker) isSound(f *Feed) bool {
	s := f.Stream
	return s == nil || c.sound[s] && !slices.ContainsFunc(s.Inputs(), func(from *Feed) bool { return !c.isSound(from) })
}

// isAggregates reports whether the feed's rows are those of one aggregation, where each key's come from one worker, in order.
func isAggregates(f *Feed) bool {
	s := f.Stream
	return s != nil && f == s.Out && (s.IsAggregated() || !s.IsStep() && len(s.From) == 1 && isAggregates(s.From[0]))
}

// reorder puts a step before the sink, so that which row of a key comes last does not depend on the workers.
func (c *checker) reorder(sink *Sink) *Feed {
	def := &spec.Stream{Name: sink.Spec.Name, Reorders: true}
	s := &Stream{Spec: def, From: []*Feed{sink.From}, In: sink.From.Type, Delay: sink.From.Delay()}
	s.Out = &Feed{Name: def.Name.Value + ".order", Type: s.In, Stream: s}
	for _, field := range sink.Key {
		name := spec.Text{Value: Path(field.Path).String(), Pos: def.Name.Pos}
		if elem, _ := Deref(field.Type.Go); isKeyable(elem) { // rows that differ only in another part are merely ordered together
			s.Key = c.keyPart(s.Key, spec.Binding{Name: spec.Text{Value: field.Name}, Expr: name}, scope{row: s.In})
		}
	}
	c.operation(s)
	sink.From.Streams, c.job.Streams = append(sink.From.Streams, s), append(c.job.Streams, s)
	return s.Out
}

func (c *checker) sinkKey(s *Sink) (key []Path) {
	for _, name := range s.Spec.Key {
		if path := c.outputField(s.From.Type, name); path != nil {
			key = append(key, path)
		}
	}
	if s.Record != nil && s.Record.Key != nil {
		return []Path{s.Record.Key.Path}
	}
	// Rows that only accumulate are keyed on Kafka by the stream's key alone, so that one key's windows stay in order.
	byRow := s.IsDatabase() || s.Deletes() || s.IsStore() && s.From.IsUpdating()
	found := rowKeyOf(s.From, byRow)
	switch {
	case len(s.Spec.Key) > 0 || !byRow && !s.IsStore():
		return key
	case byRow && found.lacks == "" && (len(found.key)+len(found.window) > 0 || !s.IsStore()):
		return slices.Concat(found.key, found.window)
	case byRow && found.lacks == "":
		c.report(s.Spec.Name, "this sink needs a key, but "+s.From.Name+" has one row for the whole input", `select a constant field, as in Name: '"total"', and add key: [Name] here`)
	case !byRow && !found.lacksKey:
		return found.key
	case c.isSound(s.From): // else a mistake upstream may be why
		c.report(s.Spec.Name, "this sink must tell rows apart, but "+found.lacks, "copy it to an output field, or name the fields that identify a row, as in key: [ID]")
	}
	return nil
}

// rowKeyOf returns the fields that hold the key of the feed's stream. Under top, byRow asks for those of its place in the ranking.
func rowKeyOf(f *Feed, byRow bool) rowKey {
	s := f.Stream
	switch {
	case s == nil || f != s.Out || len(s.From) != 1 && (!s.IsStep() || s.Lookup != nil) || s.Flatten != nil:
		return rowKey{lacks: f.Name + " has no key"}
	case s.Join != nil || s.Process != nil:
		return rowKey{key: s.keyCopies(), lacks: f.Name + " can have many rows for one key"}
	case s.IsStep() && s.Lookup == nil:
		return s.ownKey(byRow)
	}
	k := rowKeyOf(s.From[0], byRow)
	if !s.Spec.Type.IsSet() {
		return k
	}
	follow := func(paths []Path) (copies []Path, ok bool) {
		for _, path := range paths {
			i := slices.IndexFunc(s.Select, func(a *Assignment) bool { return a.Value.Bare != nil && path.HasPrefix(a.Value.Bare) })
			if i < 0 {
				k.lacks = fmt.Sprintf("no field of %s is a copy of %s", f.Name, path)
				return nil, false
			}
			copies = append(copies, slices.Concat(s.Select[i].Field, path[len(s.Select[i].Value.Bare):]))
		}
		return copies, true
	}
	lacks := k.lacks
	k.per, _ = follow(k.per)
	k.lacks = lacks // only a list needs them
	k.window, _ = follow(k.window)
	key, ok := follow(k.key)
	k.key, k.lacksKey = key, k.lacksKey || !ok
	return k
}

// keyCopies returns the output fields that hold the key of a join or a process, if all of it is there.
func (s *Stream) keyCopies() (copies []Path) {
	for _, part := range s.Key { // a process fills its rows itself, so only the name can tell
		obj, index, _ := types.LookupFieldOrMethod(s.Out.Type, true, nil, part.Name)
		if obj == nil || !types.Identical(obj.Type(), part.Expr.Type) {
			return nil
		}
		copies = append(copies, pathOf(s.Out.Type, index))
	}
	if s.Join == nil {
		return copies
	}
	for _, part := range s.Join.Left.Key {
		i := slices.IndexFunc(s.Select, func(a *Assignment) bool {
			return a.Value.Source == s.Join.Left.Name+"."+part.Expr.Source || a.Value.Source == part.Expr.Source
		})
		switch {
		case i >= 0:
			copies = append(copies, s.Select[i].Field)
		case !s.Spec.Type.IsSet() && part.Expr.Bare != nil:
			copies = append(copies, part.Expr.Bare)
		default:
			return nil
		}
	}
	return copies
}

func (s *Stream) ownKey(byRow bool) (k rowKey) {
	if s.Spec.Window != nil {
		if k.window = s.windowField(); k.window == nil {
			k.lacks = "no field of " + s.Out.Name + " is window.End, bare or through a Unix method that is fine enough"
		}
	}
	if s.Top != nil {
		for _, part := range s.Top.Per {
			k.per = append(k.per, part.Expr.Bare)
		}
		if s.Top.Rank != nil && byRow {
			k.key = append(slices.Clone(k.per), s.Top.Rank)
			return k
		}
	}
	for _, part := range s.Key {
		if !s.Spec.Type.IsSet() && part.Expr.Bare != nil { // dedup passes its input through
			k.key = append(k.key, part.Expr.Bare)
			continue
		}
		i := slices.IndexFunc(s.Select, func(a *Assignment) bool {
			return len(a.Value.Parts) == 1 && a.Value.Parts[0] == part || !s.IsAggregated() && a.Value.Source == part.Expr.Source
		})
		if i < 0 {
			return rowKey{lacks: fmt.Sprintf("no field of %s is a copy of its key's %s", s.Out.Name, part.Name), lacksKey: true}
		}
		k.key = append(k.key, s.Select[i].Field)
	}
	return k
}

var (
	windowBound = regexp.MustCompile(`^window\.(Start|End)(?:\.(Unix\w*)\(\))?$`)
	unixUnits   = map[string]time.Duration{"Unix": time.Second, "UnixMilli": time.Millisecond, "UnixMicro": time.Microsecond}
)

// windowField returns the output field that tells one key's windows apart, if there is one.
func (s *Stream) windowField() (field []Path) {
	for _, a := range s.Select {
		switch start, _, ok := s.boundIn(a); {
		case !ok:
		case !start:
			return []Path{a.Field}
		case field == nil:
			field = []Path{a.Field}
		}
	}
	return field
}
