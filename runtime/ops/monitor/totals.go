package monitor

import (
	"math"
	"strconv"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// totals keeps an instance's counters from falling when a shard leaves, and takes its counts with it.
// What the other shards counted in that second may be missed.
type totals struct {
	at          time.Time
	given, kept map[string]float64 // each counter as the last facts had it, and as it was reported
}

// carry replaces each counter with the sum of its rises.
func (t *totals) carry(r *status.Report) {
	if t.kept == nil {
		t.at, t.kept = r.Started, map[string]float64{}
	}
	given, elapsed := map[string]float64{}, max(r.At.Sub(t.at).Seconds(), 0)
	rise := func(key string, value, most float64) float64 {
		given[key] = value
		t.kept[key] += min(max(value-t.given[key], 0), most)
		return t.kept[key]
	}
	counts := func(part string, counters ...*int64) {
		for i, c := range counters {
			*c = int64(rise(part+"/"+strconv.Itoa(i), float64(*c), math.Inf(1)))
		}
	}
	// An average, or the time of the worker at some place in the list, may also leap.
	spent := func(key string, s *status.Seconds) { *s = status.Seconds(rise(key, float64(*s), elapsed)) }
	node := func(role string, n *status.Node, counters ...*int64) {
		part := role + "/" + n.Name
		counts(part, append(counters, &n.Rows)...)
		if role == "sink" {
			spent(part+"/busy", &n.Busy)
		} else {
			n.Busy = status.Seconds(rise(part+"/busy", float64(n.Busy), math.Inf(1)))
		}
		spent(part+"/blocked", &n.Blocked)
	}
	for i := range r.Sources {
		s := &r.Sources[i]
		node("source", &s.Node, &s.Bytes, &s.Invalid, &s.Blank)
	}
	for i := range r.Steps {
		s := &r.Steps[i]
		node("step", &s.Node, &s.Late, &s.Failed, &s.Worked)
	}
	for i := range r.Sinks {
		s := &r.Sinks[i]
		node("sink", &s.Node, &s.Written, &s.Writes)
	}
	for i := range r.Workers {
		spent("busy/"+strconv.Itoa(i), &r.Workers[i].Busy)
		spent("blocked/"+strconv.Itoa(i), &r.Workers[i].Blocked)
	}
	counts("checkpoints", &r.Checkpoints.Completed, &r.Checkpoints.Failures)
	t.at, t.given = r.At, given
}
