package engine

import (
	"reflect"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// Measured is an Operator that says what it holds. Its time must not grow with the number of keys.
type Measured interface {
	Measure() Measure
}

// A Measure is the size of one worker's share of a step.
type Measure struct {
	Bytes, Entries int
	// Next is the step's watermark at which it next makes a row, or eventtime.Max if nothing waits for that.
	Next eventtime.Time
}

// observeInterval is the least time between two views of a run on goroutines.
const observeInterval = 350 * time.Millisecond

// A view is what only paused workers can show. It never changes.
type view struct {
	at      time.Time
	sources []sourceView
	steps   []status.Step
}

type sourceView struct {
	status.Source
	readings []reading // by partition
}

// A reading is what it takes to bring a partition's facts up to date.
type reading struct {
	reader      connector.Reader
	unreadSince time.Time
}

func (r *Run) observeIfDue(now time.Time) {
	if !r.concurrent || now.Sub(r.view.Load().at).Abs() >= observeInterval {
		r.observe()
	}
}

// observe takes a view for Status. No worker may be stepping.
func (r *Run) observe() {
	v := &view{at: r.Clock.Now()}
	for _, s := range r.sources {
		v.sources = append(v.sources, r.observeSource(s, v.at))
	}
	for _, l := range r.links {
		v.steps = append(v.steps, r.observeStep(l))
	}
	r.view.Store(v)
}

// publishCounts keeps the counts of rows moving while a slow sink keeps the worker from being paused.
func (w *Worker) publishCounts() {
	for _, p := range w.ports {
		p.madeSoFar.Store(p.made)
	}
	for _, f := range w.feeds {
		q, unjudged := &f.source.quality, 0
		if b := &w.batch; b.Record != nil && b.feed == f {
			unjudged = max(b.index-1-len(b.notes), 0)
		}
		q.mu.Lock()
		q.validSoFar.Store(max(q.validSoFar.Load(), q.Valid-q.validBefore+int64(unjudged)))
		q.mu.Unlock()
	}
}

func (r *Run) observeSource(s *source, now time.Time) sourceView {
	q, settings := &s.quality, s.settings.Watermark
	v := sourceView{Source: status.Source{
		Node: newStatusNode(s.Name, connectorOf(s.settings), nil), Table: s.Table, Proctime: s.Proctime,
		Bound: limitOf(settings.Bound), IdleTimeout: limitOf(settings.IdleTimeout), Quiet: settings.Quiet,
		Invalid: q.Invalid - q.invalidBefore, Blank: q.Blank - q.blankBefore, InvalidSamples: own(q.samples),
		Skew: r.medianSkew(s, eventtime.FromTime(now)),
	}}
	v.Rows = q.Valid - q.validBefore
	v.Partitions, v.readings = make([]status.Partition, 0, len(s.partitions)), make([]reading, 0, len(s.partitions))
	watermark := eventtime.Max
	for _, p := range s.partitions {
		watermark = min(watermark, p.mark().W)
		v.Partitions, v.readings = append(v.Partitions, p.observe()), append(v.readings, reading{p.reader, p.unreadSince()})
	}
	if v.Elsewhere = s.slowestPeer(); v.Elsewhere != nil {
		watermark = min(watermark, s.elsewhere.Active)
	}
	v.Watermark, v.Loading = timeOf(watermark), s.Table && watermark != eventtime.Max
	return v
}

func (p *partition) observe() status.Partition {
	out := status.Partition{
		Name: p.Name, Topic: p.Topic, Number: p.Number, State: p.state(), Offset: p.next, Watermark: timeOf(p.w), Lag: -1, SilentSince: p.heardAt,
	}
	if s := p.feed.source; out.State == status.CaughtUp && !s.Table && s.settings.Watermark.IdleTimeout != noLimit {
		out.IdleAt = p.quietSince.Add(s.settings.Watermark.IdleTimeout)
	}
	if p.status == connector.Finished || p.status == connector.CaughtUp {
		out.Lag = 0
	}
	return out
}

func (p *partition) state() status.PartitionState {
	switch f := p.feed; {
	case p.status == connector.Finished:
		return status.Finished
	case p.idle:
		return status.Idle
	case p.ready.Load() && (p.w > f.source.limit || f.worker.held.Load() && f.lane.isAhead(p)):
		return status.Paused
	case p.status == connector.CaughtUp:
		return status.CaughtUp
	}
	return status.Reading
}

func (r *Run) observeStep(l *link) status.Step {
	out := status.Step{Node: newStatusNode(l.Name, l.Kind, l.Inputs), Previewed: l.Previewed && r.hasDatabase(), Delay: status.Of(l.Delay)}
	next, watermark := eventtime.Max, eventtime.Max
	var late lateness
	for _, w := range r.workers {
		p := w.ports[l.index]
		_, out.Windowed = p.operator.(Windowed)
		if measured, ok := p.operator.(Measured); ok {
			m := measured.Measure()
			out.StateBytes, out.Entries, next = out.StateBytes+int64(m.Bytes), out.Entries+int64(m.Entries), min(next, m.Next)
		}
		watermark = min(watermark, p.frontier.Mark.W)
		p.madeSoFar.Store(p.made)
		out.Late, out.Failed = out.Late+p.late, out.Failed+p.failed
		if p.late > 0 {
			late.merge(&p.lateness)
			out.LateSamples = p.lateSamples.merged(out.LateSamples)
		}
	}
	out.Watermark, out.Next, out.Shortfall = timeOf(watermark), timeOf(next), late.shortfall(out.Late)
	return out
}

func newStatusNode(name, kind string, inputs []string) status.Node {
	return status.Node{Name: name, Kind: kind, Inputs: own(inputs)}
}

// connectorOf returns the name of the connector that a source's or sink's settings choose.
func connectorOf(settings any) string {
	for field, value := range reflect.ValueOf(settings).Elem().Fields() {
		if name, ok := strings.CutSuffix(field.Tag.Get("config"), ",connector"); ok && !value.IsNil() {
			return name
		}
	}
	return ""
}

func timeOf(t eventtime.Time) time.Time {
	if !t.Finite() {
		return time.Time{}
	}
	return t.UTC()
}

// limitOf is negative for a setting that is off.
func limitOf(d time.Duration) status.Seconds {
	if d == noLimit {
		return -1
	}
	return status.Of(d)
}

// unreadSince returns a time that no unread record is older than. After a silence that is not the last record's.
func (p *partition) unreadSince() time.Time {
	if p.status == connector.CaughtUp && !p.ready.Load() {
		p.caughtUpAt = p.feed.worker.run.Clock.Now()
	}
	switch {
	case p.caughtUpAt.After(p.lastRecord):
		return p.caughtUpAt
	case p.lastRecord.IsZero():
		return p.heardAt
	}
	return p.lastRecord
}
