package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/spec"
)

// An operation is what there is to say of every kind of step.
type operation struct{ what, shuffle, state, freed string }

func (w *writer) step(s plan.Step) {
	op := w.operation(s)
	w.heading("step", s.Out.Name, op.what)
	w.input(s.Stream)
	if s.Join != nil {
		w.fact("with", s.Join.With.Name)
	}
	w.fact("shuffle", op.shuffle)
	w.fact("state", op.state)
	w.fact("freed", op.freed)
	if s.Top != nil {
		w.fact("top", top(s.Top))
	}
	if d := s.Out.Delay(); d > 0 {
		w.fact("watermark", duration(d)+" behind that of the sources, so that no row of an outer join is late")
	}
	w.output(s.Stream)
	w.aside("late", s.Late)
	if l := s.Spec.Lookup; l != nil && l.Skips {
		w.aside("failed", s.Failed)
	} else if l != nil {
		w.fact("failed", "the job stops")
	}
	w.fused(s.Out, s.Late, s.Failed)
}

func (w *writer) operation(s plan.Step) operation {
	events, aggregates := "events"+by(s.Key), cmp.Or(list(s.Stored, func(a *check.Aggregate) string { return a.Source }), "an entry")
	switch s.Spec.Operation() {
	case spec.FixedWindows:
		return operation{window(s.Spec.Window), "each worker's partial aggregates" + by(s.Key), aggregates + " for each key and open window", closing(s, "window")}
	case spec.Sessions:
		return operation{window(s.Spec.Window), events, aggregates + " for each open session", closing(s, "session")}
	case spec.Dedup:
		return operation{"the first event of each key", events, "the keys that it has seen", expiry(s, "a key's first event")}
	case spec.Running:
		return operation{"a running aggregate", events, aggregates + " for each key", expiry(s, "a key's last event")}
	case spec.Process:
		return w.process(s)
	case spec.AsyncLookup:
		return lookup(s)
	case spec.Reorder:
		return operation{"puts each key's rows in reading order, so that the last one wins", "rows" + by(s.Key), "rows that are ahead of another partition", "when it catches up"}
	default:
		return join(s)
	}
}

// by says where a shuffle brings its rows.
func by(key []*check.KeyPart) string {
	if len(key) == 0 {
		return ", all to one worker"
	}
	return ", by " + parts(key)
}

func parts(key []*check.KeyPart) string {
	return list(key, func(part *check.KeyPart) string { return part.Expr.Source })
}

func expiry(s plan.Step, since string) string {
	if s.Spec.TTL.Length == 0 {
		return "never (ttl: forever)"
	}
	return fmt.Sprintf("when the watermark is %s past %s", duration(s.Spec.TTL.Length), since)
}

func window(w *spec.Window) string {
	text := fmt.Sprintf("%s windows of %s", w.Kind, duration(w.Size))
	if w.Kind == spec.Session {
		text = "sessions with a gap of " + duration(w.Size)
	} else if w.Months > 0 {
		text = fmt.Sprintf("%s windows of %dmo", w.Kind, w.Months)
	}
	if w.Every > 0 {
		text += ", every " + duration(w.Every)
	}
	if w.Offset != 0 {
		text += ", offset by " + duration(w.Offset)
	}
	if w.Zone != "" {
		text += ", in " + w.Zone
	}
	if w.Early > 0 {
		text += ", written early every " + duration(w.Early)
	}
	return text
}

func closing(s plan.Step, what string) string {
	if lateness := s.Spec.Window.Lateness; lateness > 0 {
		return fmt.Sprintf("when the watermark is %s past the %s's end", duration(lateness), what)
	}
	return "when the watermark reaches the " + what + "'s end"
}

func top(t *check.Top) string {
	order := list(t.By, func(o check.Order) string {
		if o.Descending {
			return o.Field.String() + " desc"
		}
		return o.Field.String()
	})
	group := "window"
	if len(t.Per) > 0 {
		group += " and " + parts(t.Per)
	}
	return fmt.Sprintf("the first %d of each %s, by %s", t.N, group, order)
}

func (w *writer) process(s plan.Step) operation {
	name := w.typeName(s.Process.Type)
	op := operation{"process " + name + ", in order of " + s.Spec.Order.Value, "events" + by(s.Key), "one " + name + " for each key", "by Clear"}
	last := "a key's last event"
	if s.Process.Timers {
		op.state, last = op.state+", with its timers", last+" or timer"
	}
	if s.Spec.IsInTimeOrder() {
		op.state += ", and the events that wait for the watermark"
	}
	if s.Spec.TTL.Length == 0 {
		op.freed = "only by Clear (ttl: forever)"
	} else {
		op.freed += ", or " + expiry(s, last)
	}
	return op
}

func lookup(s plan.Step) operation {
	l := s.Spec.Lookup
	op := operation{
		fmt.Sprintf("lookup %s (concurrency %d, timeout %s, retries %d)", s.Lookup.Func.Source, l.Concurrency, duration(l.Timeout), l.Retries),
		"events" + by(nil), "the events whose rows have yet to leave", "as their calls finish, in order",
	}
	if l.Cache > 0 {
		op.state += ", and in memory only a result for each " + cmp.Or(parts(s.Key), "distinct event")
		op.freed += "; a result after " + duration(l.Cache) + " by the clock"
	}
	return op
}

func join(s plan.Step) operation {
	def, left, right := s.Spec.Join, s.From[0].Name, s.Join.With.Name
	var equal []string
	for i, part := range s.Join.Left.Key {
		equal = append(equal, part.Expr.Source+" = "+s.Join.Right.Key[i].Expr.Source)
	}
	op := operation{what: cmp.Or(def.KindText.Value, "inner") + " join", shuffle: "both sides, by " + strings.Join(equal, ", "), state: "the events of both sides"}
	switch kind := s.Spec.Operation(); {
	case kind == spec.TableJoin:
		op.what += " with a table"
		op.state, op.freed = "the current rows of "+right, "when a tombstone deletes one"
	case kind == spec.AsOfJoin:
		op.what += " as of each event's time"
		op.state = fmt.Sprintf("the versions of %s, and the events of %s that wait for the watermark", right, left)
		op.freed = "a version when the watermark passes a newer one; each key's newest stays"
	case def.Between.IsSet():
		op.what += fmt.Sprintf(" where the time of %s minus that of %s is from %s to %s", right, left, duration(def.Lo), duration(def.Hi))
		op.freed = fmt.Sprintf("when the watermark is %s past an event of %s, or %s past one of %s", duration(max(def.Hi, 0)), left, duration(max(-def.Lo, 0)), right)
	default:
		op.freed = expiry(s, "an event")
	}
	return op
}
