// Package monitor watches a job's facts change, and works out its rates, its diagnosis and its alerts.
package monitor

import (
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// Interval is how often a Monitor should be given the facts.
const Interval = time.Second

// A Monitor holds the latest report of one run. Observe is for one goroutine at a time, and Report for any.
type Monitor struct {
	latest  atomic.Pointer[status.Report]
	past    []tally // oldest first
	history []status.Point
	totals  totals
	alerts  *alerts
}

// New returns the monitor of a job that is starting. It is to be closed.
func New(job string, now time.Time, settings config.Alerts, log *slog.Logger) *Monitor {
	m := &Monitor{alerts: newAlerts(job, settings, log)}
	m.Observe(status.Report{
		Job: job, Phase: status.Starting, Started: now, At: now,
		Sources: []status.Source{}, Steps: []status.Step{}, Sinks: []status.Sink{}, Workers: []status.Worker{},
		Checkpoints: status.Checkpoints{Recent: []status.Checkpoint{}},
	})
	return m
}

// Report returns the latest report, whose slices must not be changed.
func (m *Monitor) Report() status.Report { return *m.latest.Load() }

// Observe completes the facts, which it keeps, and makes them the latest report.
func (m *Monitor) Observe(r status.Report) {
	if r.Cluster != nil {
		m.totals.carry(&r)
	}
	trend := m.measure(&r)
	d := diagnosis{Report: &r, trend: trend, skewLimit: m.alerts.settings.Skew}
	r.Findings = d.findings()
	r.Summary = d.summary()
	r.Alerts = m.alerts.update(&d)
	r.History = append([]status.Point{}, m.history...)
	m.latest.Store(&r)
}

// Close gives the webhook a moment to take what it has yet to get.
func (m *Monitor) Close() { m.alerts.webhook.close() }

const (
	historySpan = 5 * time.Minute
	rateSpan    = 5 * time.Second
	recentSpan  = time.Minute
)

// A tally is a report's counters.
type tally struct {
	at, observed time.Time
	nodes        []counters // sources, steps, sinks
	workers      []status.Seconds
	lag          int64
	arrived      []int64 // by step, in its backlog
}

type counters struct {
	rows, bad     int64 // bad: invalid or late
	busy, blocked status.Seconds
}

// A trend is what has happened lately.
type trend struct {
	recent      map[*status.Node]counters // over recentSpan
	workerLoads []float64
	lagGrowth   int64
	overdue     map[string]bool // steps with an event that has been in their backlog for all of rateSpan
}

func nodesOf(r *status.Report) (nodes []*status.Node, now tally) {
	now.at, now.observed = r.At, r.Observed
	add := func(n *status.Node, bad int64) {
		nodes, now.nodes = append(nodes, n), append(now.nodes, counters{n.Rows, bad, n.Busy, n.Blocked})
	}
	for i, s := range r.Sources {
		add(&r.Sources[i].Node, s.Invalid)
		for _, p := range s.Partitions {
			now.lag += max(p.Lag, 0)
		}
	}
	for i, s := range r.Steps {
		add(&r.Steps[i].Node, s.Late)
		now.arrived = append(now.arrived, s.Worked+s.Backlog)
	}
	for i := range r.Sinks {
		add(&r.Sinks[i].Node, 0)
	}
	for _, w := range r.Workers {
		now.workers = append(now.workers, w.Busy)
	}
	return nodes, now
}

// measure fills in the rates and adds to the history.
func (m *Monitor) measure(r *status.Report) (t trend) {
	nodes, now := nodesOf(r)
	if len(nodes) == 0 {
		return t
	}
	if len(m.past) == 0 { // counts begin with the process
		m.past = append(m.past, tally{at: r.Started, nodes: make([]counters, len(nodes)), workers: make([]status.Seconds, len(r.Workers))})
	}
	before, seconds := m.since(now, rateSpan)
	recent, _ := m.since(now, recentSpan)
	t.recent, t.lagGrowth = map[*status.Node]counters{}, now.lag-before.lag
	for i, n := range nodes {
		change, sharers, counted := now.nodes[i].minus(before.nodes[i]), float64(len(r.Workers)), seconds
		if i >= len(nodes)-len(r.Sinks) {
			sharers = 1
		} else if between := now.observed.Sub(before.observed).Seconds(); between > 0 && math.Abs(between-seconds) < 1 {
			counted = between // these rows are counted only then, unless a slow sink keeps the workers from being looked at
		}
		n.Rate, n.Load = float64(change.rows)/counted, share(change.busy, seconds*sharers)
		n.Pressure, t.recent[n] = grade(share(change.blocked, seconds)), now.nodes[i].minus(recent.nodes[i])
	}
	t.workerLoads, t.overdue = now.loads(before, seconds), map[string]bool{}
	for i, arrived := range before.arrived {
		t.overdue[r.Steps[i].Name] = r.Steps[i].Worked < arrived && r.Steps[i].Backlog > 0 && seconds >= rateSpan.Seconds()
	}
	m.record(r, now)
	return t
}

// since returns the newest tally that is at least so old, or else the oldest, and its age in seconds.
func (m *Monitor) since(now tally, span time.Duration) (tally, float64) {
	i := len(m.past) - 1
	for i > 0 && now.at.Sub(m.past[i].at) < span {
		i--
	}
	return m.past[i], max(now.at.Sub(m.past[i].at).Seconds(), 0.001)
}

// loads leaves out the workers that have come since, with their shards.
func (t tally) loads(before tally, seconds float64) (loads []float64) {
	for i := range min(len(t.workers), len(before.workers)) {
		loads = append(loads, share(t.workers[i]-before.workers[i], seconds))
	}
	return loads
}

func (c counters) minus(o counters) counters {
	return counters{c.rows - o.rows, c.bad - o.bad, c.busy - o.busy, c.blocked - o.blocked}
}

func share(part status.Seconds, whole float64) float64 { return min(max(float64(part)/whole, 0), 1) }

func grade(blocked float64) status.Pressure {
	switch {
	case blocked > 0.5:
		return status.High
	case blocked > 0.1:
		return status.Low
	}
	return status.OK
}

// record adds a point to the history. Counts move only when the workers are looked at, so a point spans a few seconds.
func (m *Monitor) record(r *status.Report, now tally) {
	before, seconds := m.since(now, rateSpan/2)
	p := status.Point{At: r.At, Lag: now.lag}
	for i := range now.nodes {
		change := now.nodes[i].minus(before.nodes[i])
		rows, bad := float64(change.rows)/seconds, float64(change.bad)/seconds
		switch {
		case i < len(r.Sources):
			p.Events, p.Invalid = p.Events+rows, p.Invalid+bad
		case i < len(r.Sources)+len(r.Steps):
			p.Late, p.StateBytes = p.Late+bad, p.StateBytes+r.Steps[i-len(r.Sources)].StateBytes
		default:
			p.Rows += rows
		}
	}
	loads := now.loads(before, seconds)
	for _, load := range loads {
		p.Load += load / float64(len(loads))
	}
	for _, s := range r.Sources {
		if age := status.Of(r.At.Sub(s.Watermark)); !s.Watermark.IsZero() && (p.WatermarkAge == nil || age > *p.WatermarkAge) {
			p.WatermarkAge = &age
		}
	}
	// What lies ahead, after the clock was set back, goes too.
	isOut := func(at time.Time, span time.Duration) bool { return at.After(r.At) || r.At.Sub(at) > span }
	m.history = append(slices.DeleteFunc(m.history, func(p status.Point) bool { return isOut(p.At, historySpan) }), p)
	m.past = append(slices.DeleteFunc(m.past, func(t tally) bool { return isOut(t.at, recentSpan+2*Interval) }), now)
}
