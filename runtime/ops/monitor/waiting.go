package monitor

import (
	"fmt"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A hold is what keeps a step from making its next row: the partition with the lowest watermark.
type hold struct {
	step      *status.Step
	source    *status.Source
	partition *status.Partition
	needs     time.Time      // the watermark
	others    int            // partitions that are below that too
	overtaken bool           // some partition is past it
	abroad    *status.Source // whose watermark another instance holds below that
}

// sourcesOf returns the sources that feed a node, however far upstream.
func (d *diagnosis) sourcesOf(n *status.Node) (sources []*status.Source) {
	wanted := slices.Clone(n.Inputs)
	for _, s := range slices.Backward(d.Steps) {
		if slices.Contains(wanted, s.Name) {
			wanted = append(wanted, s.Inputs...)
		}
	}
	for i, s := range d.Sources {
		if slices.Contains(wanted, s.Name) {
			sources = append(sources, &d.Sources[i])
		}
	}
	return sources
}

func (d *diagnosis) holdOn(step *status.Step) hold {
	h := hold{step: step, needs: step.Next.Add(step.Delay.Duration())}
	for _, s := range d.sourcesOf(&step.Node) {
		if e := s.Elsewhere; e != nil && !s.Table && !s.Proctime && e.Watermark.Before(h.needs) &&
			(h.abroad == nil || e.Watermark.Before(h.abroad.Elsewhere.Watermark)) {
			h.abroad = s
		}
		for i := range s.Partitions {
			switch p := &s.Partitions[i]; {
			case s.Table:
			case p.State == status.Finished || !p.Watermark.Before(h.needs):
				h.overtaken = true
			case h.partition == nil:
				h.source, h.partition = s, p
			default:
				if h.others++; holdsLonger(p, h.partition) {
					h.source, h.partition = s, p
				}
			}
		}
	}
	if p := h.partition; p != nil && h.abroad != nil && holdsLonger(p, &status.Partition{Watermark: h.abroad.Elsewhere.Watermark}) {
		h.abroad = nil
	}
	return h
}

// holdsLonger puts trouble first, and an idle partition last, since it follows the others of its source.
func holdsLonger(p, other *status.Partition) bool {
	rank := map[status.PartitionState]int{status.Unreachable: -2, status.Uncommitted: -1, status.Idle: 1}
	if rank[p.State] != rank[other.State] {
		return rank[p.State] < rank[other.State]
	}
	return p.Watermark.Before(other.Watermark)
}

// summary is the one sentence. What stops the whole job comes before what a window waits for.
func (d *diagnosis) summary() string {
	obstacle := slices.IndexFunc(d.Findings, holdsUpRows)
	table := slices.IndexFunc(d.Sources, func(s status.Source) bool { return s.Loading })
	switch {
	case d.Phase == status.Starting:
		return "The job is restoring its state and connecting."
	case obstacle >= 0:
		return d.Findings[obstacle].Text
	case d.Phase == status.Stopping:
		return "The job is taking its last checkpoint and writing its last rows."
	case d.Cluster != nil && d.Cluster.Shards == 0:
		return "This instance waits for the cluster to be founded."
	case d.Cluster != nil && len(d.Cluster.Owned) == 0:
		return "This instance owns none of the " + count(int64(d.Cluster.Shards), "shard") + ", and stands by to take over."
	case d.Cluster != nil && len(d.Sources) == 0:
		return "This instance is restoring the state of its shards."
	case table >= 0:
		return describeLoading(&d.Sources[table])
	}
	var next *hold
	for i, s := range d.Steps {
		if h := d.holdOn(&d.Steps[i]); !s.Next.IsZero() && (next == nil || h.needs.Before(next.needs)) {
			next = &h
		}
	}
	lookup := slices.IndexFunc(d.Steps, func(s status.Step) bool { return s.Backlog > 0 })
	switch {
	case next != nil:
		return d.explain(*next)
	case len(d.Findings) > 0 && d.Findings[0].Level == status.Problem:
		return d.Findings[0].Text
	case !slices.ContainsFunc(d.Sources, func(s status.Source) bool { return s.Rows > 0 && !s.Table }):
		return "No valid event has been read yet."
	case lookup >= 0:
		return "Events wait only for the calls of " + d.Steps[lookup].Name + "."
	case slices.ContainsFunc(d.Steps, func(s status.Step) bool { return s.Windowed }):
		return "No window is open: every event so far has been written, filtered out or late."
	}
	return "Nothing waits for the watermark: rows are made as events come."
}

func describeLoading(table *status.Source) string {
	text := "Streams that join table " + table.Name + " wait until it is read to its end"
	var lag int64
	for _, p := range table.Partitions {
		if lag += max(p.Lag, 0); p.State == status.Unreachable {
			return text + ", and " + p.Name + " cannot be reached."
		}
	}
	if lag > 0 {
		text += "; it has " + count(lag, "record") + " to go"
	}
	return text + "."
}

func (d *diagnosis) explain(h hold) string {
	subject := fmt.Sprintf("The next row of %s, due at %s,", h.step.Name, d.when(h.step.Next))
	if h.step.Windowed {
		subject = fmt.Sprintf("The window of %s that ends at %s", h.step.Name, d.when(h.step.Next))
	}
	switch {
	case d.Batch:
		return subject + " waits for the end of the input, as all do with --batch."
	case h.abroad != nil:
		return subject + " waits for " + d.describeElsewhere(h.abroad) + "."
	case h.partition == nil:
		return subject + " is due, and waits only for the job to work through what it has read."
	case h.source.Proctime:
		return subject + " waits for the clock."
	}
	who := h.partition.Name
	if h.others > 0 {
		who += fmt.Sprintf(" (and %d more)", h.others)
	}
	return subject + " waits for " + who + d.cause(h) + "."
}

func (d *diagnosis) describeElsewhere(s *status.Source) string {
	e := s.Elsewhere
	text := fmt.Sprintf("shard %d, on another instance, ", e.Shard)
	if e.Watermark.IsZero() {
		text += "which has no watermark of " + s.Name + " yet"
	} else {
		text += "whose watermark of " + s.Name + " is at " + d.when(e.Watermark)
	}
	switch {
	case e.Heard.IsZero():
		return text + "; it has not been heard from"
	case d.At.Sub(e.Heard) >= patience:
		return text + "; it was last heard from " + d.ago(e.Heard) + " ago"
	}
	return text
}

// cause goes on from the name of the partition.
func (d *diagnosis) cause(h hold) string {
	p, s := h.partition, h.source
	if s.Bound < 0 {
		return ", until the application sends a watermark of " + d.when(h.needs)
	}
	event := "an event from " + d.when(h.needs.Add(s.Bound.Duration())) + " or later"
	switch {
	case p.State == status.Unreachable:
		return ", which cannot be reached and so never counts as idle"
	case p.State == status.Uncommitted:
		return ", whose next records are behind a producer's open transaction"
	case p.State == status.Idle:
		return " to get " + event + ", since all of " + s.Name + " is idle" + d.meanwhile(h)
	case p.State != status.CaughtUp && p.Lag > 0:
		return " to reach " + event + "; it has " + count(p.Lag, "record") + " to go"
	case p.State != status.CaughtUp || !d.isSilent(p):
		return " to get " + event
	}
	text := ", silent for " + d.ago(p.SilentSince) + ", to get " + event
	switch {
	case p.IdleAt.IsZero():
		return text + "; its idle_timeout is off"
	case slices.ContainsFunc(s.Partitions, func(o status.Partition) bool { return !o.Watermark.Before(h.needs) }):
		return text + ", or to go idle at " + d.when(p.IdleAt.Truncate(time.Second))
	case s.Quiet == "close" || d.isPreviewed(h.step):
		return text + "; it goes idle at " + d.when(p.IdleAt.Truncate(time.Second)) + d.meanwhile(h)
	}
	return text
}

// meanwhile says what happens to a window while all of a source is idle.
func (d *diagnosis) meanwhile(h hold) string {
	switch {
	case h.source.Quiet == "close":
		return "; while idle, the clock moves the watermark"
	case d.isPreviewed(h.step):
		return "; while idle, databases get a preview once the window has ended by the clock, and other sinks wait"
	}
	return "; quiet: close would let the clock move the watermark"
}

func (d *diagnosis) isPreviewed(step *status.Step) bool {
	return step.Previewed && slices.ContainsFunc(d.Sinks, func(s status.Sink) bool { return s.Database && slices.Contains(s.Inputs, step.Name) })
}

// isSilent tells a partition that has gone quiet from one that is between two records.
func (d *diagnosis) isSilent(p *status.Partition) bool {
	return d.At.Sub(p.SilentSince) >= 2*time.Second
}
