// Package sample invents plausible records for a job's sources, so that the job can be tried with no data.
package sample

import (
	"cmp"
	"encoding/json"
	"go/constant"
	"go/types"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
)

const (
	maxDisorder = 2 * time.Second
	maxDepth    = 6 // ends recursive types
)

// A Record is one invented record, with the key and headers that its type reads.
type Record struct {
	Value, Key []byte
	Headers    map[string][]byte
}

// Records invents the JSON records of one source. Equal calls give equal records.
type Records struct {
	source    gen.SourceInfo
	format    string
	timeExpr  string
	disorder  time.Duration
	mentioned map[string][]constant.Value
	random    *rand.Rand

	count int       // of records so far
	at    time.Time // of the current record
}

// New prepares records for a source. They are out of order by less than its watermark's bound.
func New(job *gen.Result, source string, bound time.Duration) *Records {
	i := slices.IndexFunc(job.Job.Sources, func(s *spec.Source) bool { return s.Name.Value == source })
	return &Records{
		source:    job.Sources[source],
		format:    job.Job.Sources[i].Format.Value,
		timeExpr:  job.Job.Sources[i].Time.Value,
		disorder:  min(bound/2, maxDisorder),
		mentioned: mentions(job.Job),
		random:    rand.New(rand.NewPCG(uint64(i), 0)), //nolint:gosec // sample data
	}
}

// At invents a record whose event time is at, or a little before.
func (r *Records) At(at time.Time) Record {
	r.count++
	r.at = at.Add(-time.Duration(r.random.Int64N(int64(r.disorder) + 1)))
	value, err := json.Marshal(r.object(r.source.Type, 0))
	if err != nil {
		panic(err) // it holds only maps, lists, text and finite numbers
	}
	record := Record{Value: r.asText(value), Headers: map[string][]byte{}}
	for _, f := range r.source.Type.Fields {
		switch f.Tag.Meta {
		case "key":
			record.Key = []byte(r.text(f))
		case "header":
			record.Headers[f.Tag.Header] = []byte(r.text(f))
		}
	}
	return record
}

func (r *Records) object(t *shape.Type, depth int) map[string]any {
	object := map[string]any{}
	for _, f := range t.Fields {
		if f.Tag.Meta != "" {
			continue
		}
		value := r.value(f, f.Type, depth)
		if value == nil {
			continue
		}
		if f.Quoted {
			quoted, _ := json.Marshal(value) // a scalar cannot fail
			value = string(quoted)
		}
		object[f.Name] = value
	}
	return object
}

// value invents a t, which is the field's type or one inside it. It returns nil to leave the value out.
func (r *Records) value(f *shape.Field, t *shape.Type, depth int) any {
	if t.Unmarshaler {
		return r.custom(f, t)
	}
	if depth > maxDepth && t.Kind >= shape.Struct {
		return nil
	}
	switch t.Kind {
	case shape.Bool:
		return r.random.IntN(10) == 0
	case shape.Int, shape.Uint, shape.Float, shape.Number:
		if unit := r.unitOf(f); unit != 0 {
			return r.at.UnixNano() / int64(unit)
		}
		if r.isEventTime(f) {
			return 0 // it only refines the time, as the second field of time.Unix(Sec, Nanos) does
		}
		return r.number(f, t)
	case shape.Time:
		if f.Tag.Unit != 0 {
			return r.at.UnixNano() / int64(f.Tag.Unit)
		}
		return r.timeText(f)
	case shape.String, shape.Any:
		if r.isEventTime(f) {
			return r.timeText(f)
		}
		return r.text(f)
	case shape.Bytes:
		return []byte(r.text(f))
	case shape.Struct:
		return r.object(t, depth+1)
	case shape.Pointer:
		if !f.Tag.Required && !r.isEventTime(f) && t.Elem.Kind != shape.Struct && r.random.IntN(10) == 0 {
			return nil
		}
		return r.value(f, t.Elem, depth+1)
	case shape.Slice, shape.Array:
		items := make([]any, 1+r.random.IntN(2))
		for i := range items {
			items[i] = r.value(f, t.Elem, depth+1)
		}
		return items
	case shape.Map:
		if !types.Identical(t.Go.Underlying().(*types.Map).Key(), types.Typ[types.String]) {
			return map[string]any{}
		}
		return map[string]any{r.text(f): r.value(f, t.Elem, depth+1)}
	default:
		return nil
	}
}

// custom guesses only at times and amounts, because a type that decodes itself may refuse anything else.
func (r *Records) custom(f *shape.Field, t *shape.Type) any {
	switch {
	case r.isEventTime(f):
		return r.timeText(f)
	case hasWord(f, moneyWords...):
		return r.number(f, t)
	}
	return nil
}

func (r *Records) isEventTime(f *shape.Field) bool {
	return slices.ContainsFunc(r.source.TimeFields, func(path []*types.Var) bool { return slices.Contains(path, f.Var()) })
}

// unitOf returns the unit of a number that holds an epoch time, or 0 for any other number.
func (r *Records) unitOf(f *shape.Field) time.Duration {
	if f.Tag.Unit != 0 {
		return f.Tag.Unit
	}
	if !r.isEventTime(f) {
		if f.Type.Is(types.Int64) && f.Tag.Decimal < 0 && hasWord(f, "at", "ts", "timestamp") {
			return time.Millisecond
		}
		return 0
	}
	switch expr := r.timeExpr; {
	case !slices.Contains(r.source.TimeFields[0], f.Var()):
		return 0
	case strings.Contains(expr, "UnixMilli("):
		return time.Millisecond
	case strings.Contains(expr, "UnixMicro("):
		return time.Microsecond
	case strings.Contains(expr, "Unix(0,"):
		return time.Nanosecond
	}
	return time.Second
}

func (r *Records) timeText(f *shape.Field) string {
	zone, err := time.LoadLocation(f.Tag.Zone) // UTC if it is empty
	if err != nil {
		panic(err) // the generator has checked it
	}
	return r.at.In(zone).Format(cmp.Or(f.Tag.Layout, time.RFC3339Nano))
}
