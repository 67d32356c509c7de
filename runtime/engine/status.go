package engine

import (
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/ops/status"
)

// Status returns the facts about the run, in memory that the caller owns. Any goroutine may ask, also after Close.
//
// It waits for nothing that can hang. What takes paused workers to know is as of Observed.
// Busy and blocked time, workers, sinks, checkpoints and what connectors say of partitions are as of At.
func (r *Run) Status() status.Report {
	v, now := r.view.Load(), r.Clock.Now()
	report := status.Report{
		Job: r.graph.Name, At: now, Observed: v.at, Bounded: true, Batch: r.Batch, Checkpoints: r.checkpointStatus(),
		Steps: own(v.steps), Sinks: []status.Sink{}, Findings: []status.Finding{}, Alerts: []status.Alert{}, History: []status.Point{},
	}
	report.MemoryBytes, report.SpilledBytes = int64(r.Memory.budget()), r.Memory.Disk.Size()
	var spells []spell
	for _, w := range r.workers {
		worker, spent := w.timesheet.read(now)
		report.Workers, spells = append(report.Workers, worker), append(spells, spent...)
	}
	for i, s := range r.sources {
		out := v.sources[i].updated(s.input, now)
		out.Rows = max(out.Rows, s.quality.validSoFar.Load())
		out.Busy, out.Blocked = r.timesOf(s.node, spells)
		report.Sources = append(report.Sources, out)
		report.Bounded = report.Bounded && (r.Bounded || s.Table || s.settings.File != nil)
	}
	for i, l := range r.links {
		out := &report.Steps[i]
		out.Inputs, out.LateSamples = own(out.Inputs), own(out.LateSamples)
		out.Busy, out.Blocked = r.timesOf(l.node, spells)
		out.Backlog, out.Worked = l.backlog.size.Load(), l.backlog.worked.Load()
		for _, w := range r.workers {
			out.Rows += w.ports[i].madeSoFar.Load()
		}
	}
	for _, s := range r.sinks[:len(r.graph.Sinks)] {
		report.Sinks = append(report.Sinks, s.status(now))
	}
	return report
}

func (v *sourceView) updated(input connector.Source, now time.Time) status.Source {
	out := v.Source
	out.Inputs, out.Partitions, out.InvalidSamples, out.Topics = []string{}, own(out.Partitions), own(out.InvalidSamples), []status.Topic{}
	if out.Skew != nil {
		out.Skew = new(*out.Skew)
	}
	if described, ok := input.(connector.Described); ok {
		for _, t := range described.Topics() {
			out.Topics = append(out.Topics, status.Topic{Name: t.Name, Replicas: t.Replicas, Retention: status.Of(t.Retention)})
		}
	}
	for i, r := range v.readings {
		out.Bytes += r.update(&out.Partitions[i], now)
	}
	return out
}

// update adds what the reader knows, and returns the bytes that it has read.
func (r reading) update(p *status.Partition, now time.Time) int64 {
	gauged, ok := r.reader.(connector.Gauged)
	if !ok {
		return 0
	}
	g := gauged.Gauge()
	if p.Done, p.Size = g.Done, g.Size; p.State == status.Finished {
		p.Done = p.Size
		return g.Bytes
	}
	if p.Lag = g.Lag; p.Lag > 0 {
		p.Behind = status.Of(max(now.Sub(r.unreadSince), 0))
	}
	if g.Trouble != "" {
		p.State, p.Trouble, p.IdleAt = status.Unreachable, g.Trouble, time.Time{}
	} else if g.Uncommitted {
		p.State, p.IdleAt = status.Uncommitted, time.Time{}
	}
	return g.Bytes
}

// own copies a list, to one that is never nil.
func own[T any](list []T) []T { return append(make([]T, 0, len(list)), list...) }
