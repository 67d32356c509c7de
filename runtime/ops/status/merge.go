package status

import (
	"cmp"
	"slices"
	"time"
)

// Merge makes an instance's facts from those of its shards, which run one graph and are left as they are.
// The caller fills in Phase, Started and Cluster, and if there is no shard also Job and At.
func Merge(shards []Report) Report {
	all := Report{
		Sources: []Source{}, Steps: []Step{}, Sinks: []Sink{}, Workers: []Worker{}, Checkpoints: Checkpoints{Recent: []Checkpoint{}},
		Findings: []Finding{}, Alerts: []Alert{}, History: []Point{},
	}
	for _, r := range shards {
		all.Job, all.Bounded, all.Batch = r.Job, r.Bounded, r.Batch
		all.At, all.Observed = latest(all.At, r.At), earliest(all.Observed, r.Observed)
		all.MemoryBytes += r.MemoryBytes
		all.SpilledBytes += r.SpilledBytes
		all.Workers = append(all.Workers, r.Workers...)
		all.Checkpoints.add(r.Checkpoints)
	}
	if len(shards) > 0 {
		all.Sources = across(shards, func(r *Report) []Source { return r.Sources }, mergeSources)
		all.Steps = across(shards, func(r *Report) []Step { return r.Steps }, mergeSteps)
		all.Sinks = across(shards, func(r *Report) []Sink { return r.Sinks }, mergeSinks)
	}
	return all
}

// across merges the nodes that have the same place in each shard's list.
func across[T any](shards []Report, list func(*Report) []T, merge func([]T) T) []T {
	merged := make([]T, len(list(&shards[0])))
	for i := range merged {
		parts := make([]T, len(shards))
		for j := range shards {
			parts[j] = list(&shards[j])[i]
		}
		merged[i] = merge(parts)
	}
	return merged
}

// add takes in one more node, after so many.
func (n *Node) add(o Node, before int) {
	n.Rows += o.Rows
	n.Busy += o.Busy
	n.Blocked = mean(n.Blocked, o.Blocked, before)
}

func mean(soFar, next Seconds, before int) Seconds { return soFar + (next-soFar)/Seconds(before+1) }

func mergeSources(parts []Source) Source {
	all := parts[0]
	for i, s := range parts[1:] {
		all.add(s.Node, i+1)
		all.Loading = all.Loading || s.Loading
		all.Watermark = earliest(all.Watermark, s.Watermark)
		all.Bytes += s.Bytes
		all.Invalid += s.Invalid
		all.Blank += s.Blank
		all.InvalidSamples = newest(all.InvalidSamples, s.InvalidSamples, Sample.taken)
		if s.Skew != nil && (all.Skew == nil || s.Skew.Duration().Abs() > all.Skew.Duration().Abs()) {
			all.Skew = s.Skew
		}
	}
	all.Partitions, all.Topics, all.Elsewhere = []Partition{}, []Topic{}, nil
	for _, s := range parts {
		all.Partitions = append(all.Partitions, s.Partitions...)
		for _, t := range s.Topics {
			if !slices.ContainsFunc(all.Topics, func(o Topic) bool { return o.Name == t.Name }) {
				all.Topics = append(all.Topics, t)
			}
		}
		if s.Watermark.IsZero() && slices.ContainsFunc(s.Partitions, func(p Partition) bool { return p.State != Finished }) {
			all.Watermark = time.Time{} // that shard's is unknown, not infinite
		}
		if s.Elsewhere != nil && (all.Elsewhere == nil || s.Elsewhere.Watermark.Before(all.Elsewhere.Watermark)) {
			all.Elsewhere = s.Elsewhere
		}
	}
	slices.SortStableFunc(all.Partitions, func(a, b Partition) int { return cmp.Or(cmp.Compare(a.Topic, b.Topic), a.Number-b.Number) })
	// What one shard sees elsewhere may be another shard of this instance.
	if e := all.Elsewhere; e != nil && slices.ContainsFunc(all.Partitions, func(p Partition) bool {
		return p.State != Finished && p.State != Idle && !p.Watermark.After(e.Watermark)
	}) {
		all.Elsewhere = nil
	}
	return all
}

func mergeSteps(parts []Step) Step {
	all := parts[0]
	for i, s := range parts[1:] {
		all.add(s.Node, i+1)
		all.Watermark, all.Next = earliest(all.Watermark, s.Watermark), earliest(all.Next, s.Next)
		all.StateBytes += s.StateBytes
		all.Entries += s.Entries
		all.Late += s.Late
		all.Failed += s.Failed
		all.Backlog += s.Backlog
		all.Worked += s.Worked
		all.Shortfall = max(all.Shortfall, s.Shortfall)
		all.LateSamples = newest(all.LateSamples, s.LateSamples, Sample.taken)
	}
	return all
}

func mergeSinks(parts []Sink) Sink {
	all := parts[0]
	for i, s := range parts[1:] {
		busy := mean(all.Busy, s.Busy, i+1)
		all.add(s.Node, i+1)
		all.Busy = busy // each shard has a writer of its own
		all.Written += s.Written
		all.Writes += s.Writes
		if s.LastWrite.After(all.LastWrite) {
			all.LastWrite, all.Latency = s.LastWrite, s.Latency
		}
		all.WaitingSince = earliest(all.WaitingSince, s.WaitingSince)
		all.Trouble = cmp.Or(all.Trouble, s.Trouble)
		all.Samples = newest(all.Samples, s.Samples, Sample.taken)
	}
	return all
}

func (c *Checkpoints) add(o Checkpoints) {
	c.Enabled, c.Tolerable, c.Timeout = o.Enabled, o.Tolerable, o.Timeout
	c.Completed += o.Completed
	c.Failures += o.Failures
	c.Failing = max(c.Failing, o.Failing)
	c.PendingSince = earliest(c.PendingSince, o.PendingSince)
	c.Recent = newest(c.Recent, o.Recent, func(c Checkpoint) time.Time { return c.Finished })
}

func (s Sample) taken() time.Time { return s.At }

// newest merges two lists that have the newest first, into one that grows past neither unless both are short.
func newest[T any](a, b []T, at func(T) time.Time) []T {
	const short = 5
	both := append(append([]T{}, a...), b...)
	slices.SortStableFunc(both, func(a, b T) int { return at(b).Compare(at(a)) })
	return both[:min(len(both), max(len(a), len(b), short))]
}

// earliest passes over a time that is left out.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
