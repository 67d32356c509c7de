package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/streamgen/streamgen/gen/internal/shape"
)

// A Ranking says which fields of a top's rows form lists.
type Ranking struct {
	Per    []Path
	Window Path
	Unit   time.Duration // of Window, if it is a number
}

// A Record lists the fields that set parts of a Kafka record.
type Record struct {
	Key    *shape.Field   // unless the sink states its key
	Fields []*shape.Field // headers and the timestamp
}

// record finds the fields of a Kafka sink's rows that are tagged meta.
func (c *checker) record(s *Sink) {
	if s.Spec.Connector.Value != "kafka" || s.From.Mixed != nil {
		return
	}
	var r Record
	for _, f := range c.job.Shapes.Of(s.From.Type).Fields {
		switch meta := f.Tag.Meta; {
		case meta == "header" || meta == "timestamp":
			r.Fields = append(r.Fields, f)
		case meta == "key" && r.Key == nil && len(s.Spec.Key) == 0:
			r.Key = f
		}
	}
	if r.Key != nil && s.From.IsUpdating() && c.identifiesRow(s, r.Key) {
		r.Key = nil // it is the stream's key, which is sent even if it is empty
	}
	if r.Key != nil || len(r.Fields) > 0 {
		s.Record = &r
	}
}

// identifiesRow requires that an updating stream's tagged key is all of its rows' key. Under any other, compaction and tombstones would hit other rows.
func (c *checker) identifiesRow(s *Sink, tagged *shape.Field) bool {
	found := rowKeyOf(s.From, true)
	if key := slices.Concat(found.key, found.window); found.lacks == "" && len(key) == 1 && slices.Equal(key[0], tagged.Path) {
		return true
	}
	name := Path(tagged.Path).String()
	c.report(s.Spec.Name, name+" is tagged meta=key, but may not tell the rows of "+s.From.Name+" apart, and a record replaces the earlier one of its key",
		"drop the tag to use the stream's key, or if it does identify a row, add key: ["+name+"] here")
	return false
}

// ranked has a Redis sink keep a top's rows as lists, unless it states a key. It returns the key with what a delete needs to find its list.
func (c *checker) ranked(s *Sink, key []Path) []Path {
	if s.Spec.Connector.Value != "redis" || len(s.Spec.Key) > 0 || len(key) == 0 || !isAggregates(s.From) {
		return key
	}
	top := s.From.Stream
	for !top.IsAggregated() {
		top = top.From[0].Stream
	}
	if top.Top == nil {
		return key
	}
	found := rowKeyOf(s.From, true)
	if len(found.per) < len(top.Top.Per) {
		c.report(s.Spec.Name, "this sink keeps a list for each group of top.per, but "+s.From.Name+" drops a field of it", "copy the fields of per to the output")
		return key
	}
	field := top.windowField()[0]
	bound := top.Select[slices.IndexFunc(top.Select, func(a *Assignment) bool { return slices.Equal(a.Field, field) })]
	unit := cmp.Or(unixUnits[windowBound.FindStringSubmatch(bound.Value.Source)[2]], time.Nanosecond)
	s.Ranking = &Ranking{Per: found.per, Window: found.window[0], Unit: unit}
	return slices.Concat(found.per, key)
}
