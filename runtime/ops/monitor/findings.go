package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/streamgen/streamgen/runtime/ops/status"
)

// A diagnosis puts a report into words. Each code is a heading of the runbook.
type diagnosis struct {
	*status.Report
	trend
	skewLimit time.Duration
	found     []status.Finding
}

func (d *diagnosis) add(level status.Level, code, subject, text, advice string) {
	d.found = append(d.found, status.Finding{Level: level, Code: code, Subject: subject, Text: text, Advice: advice})
}

// findings lists causes before their effects, within each level.
func (d *diagnosis) findings() []status.Finding {
	d.found = []status.Finding{}
	d.checkCheckpoints()
	d.checkSinks()
	d.checkWorkers()
	for i := range d.Sources {
		d.checkPartitions(&d.Sources[i])
		d.checkRecords(&d.Sources[i])
		d.checkTopics(&d.Sources[i])
	}
	for i := range d.Steps {
		d.checkSilence(&d.Steps[i])
		d.checkLate(&d.Steps[i])
	}
	levels := []status.Level{status.Problem, status.Warning, status.Note}
	slices.SortStableFunc(d.found, func(a, b status.Finding) int { return slices.Index(levels, a.Level) - slices.Index(levels, b.Level) })
	return d.found
}

func (d *diagnosis) checkCheckpoints() {
	if c := d.Checkpoints; c.Failing > 0 {
		d.add(status.Problem, "checkpoint", "", d.describeCheckpoints(), "Check the disks of the state folder and the output files, or raise checkpoint.timeout.")
	}
}

func (d *diagnosis) describeCheckpoints() string {
	c := d.Checkpoints
	return fmt.Sprintf("The checkpoint has timed out %s after %s each, so rows for databases and Kafka wait; past %d the job stops.",
		count(int64(c.Failing), "time"), status.Length(c.Timeout.Duration()), c.Tolerable)
}

// patience is how long something must have lasted to be more than a hiccup.
const patience = 3 * time.Second

func (d *diagnosis) checkSinks() {
	holdsBack := slices.ContainsFunc(d.Sources, func(s status.Source) bool { return s.Pressure != status.OK })
	for _, s := range d.Sinks {
		waited := d.waited(s)
		switch {
		case s.Trouble != "":
			d.add(status.Problem, "sink-down", s.Name, fmt.Sprintf("Sink %s cannot be written to, so its rows wait and are retried: %s.", s.Name, s.Trouble),
				"Bring the store back. No row is lost, and the job catches up by itself.")
		case d.Checkpoints.Failing > 0:
		case s.Load > 0.8 && holdsBack || s.Load > 0.8 && waited >= patience:
			text := fmt.Sprintf("Sink %s is the bottleneck: it is busy %s of the time and takes %s rows a second", s.Name, percent(s.Load), status.Number(int64(s.Rate)))
			if waited >= time.Second {
				text += ", and rows have waited for " + status.Length(waited)
			}
			d.add(status.Warning, "slow-sink", s.Name, text+".", "Look at the store's load and indexes, raise the sink's batch.size, or write fewer rows.")
		}
	}
}

func (d *diagnosis) waited(s status.Sink) time.Duration {
	if s.WaitingSince.IsZero() {
		return 0
	}
	return d.At.Sub(s.WaitingSince)
}

func (d *diagnosis) checkWorkers() {
	if i := slices.IndexFunc(d.Workers, func(w status.Worker) bool { return w.StuckIn != "" && d.At.Sub(w.StuckSince) >= patience }); i >= 0 {
		w := d.Workers[i]
		d.add(status.Problem, "stuck", w.StuckIn, fmt.Sprintf("A worker has not returned from %s for %s, which holds up the whole job.", w.StuckIn, d.ago(w.StuckSince)),
			"Look for a function that blocks, or an output that nothing reads. /debug/pprof/goroutine?debug=1 shows where it is.")
		return
	}
	d.checkBottleneck()
	partitions, live := 0, false
	for _, s := range d.Sources {
		partitions, live = partitions+len(s.Partitions), live || len(s.Topics) > 0
	}
	if live && d.Cluster == nil && partitions < len(d.Workers) {
		d.add(status.Note, "spare-workers", "", fmt.Sprintf("There are %d workers for %s, so only %d can decode; the others hold state.", len(d.Workers), count(int64(partitions), "partition"), partitions),
			"If reading is the bottleneck, add partitions. Otherwise nothing needs doing.")
	}
}

func (d *diagnosis) checkBottleneck() {
	var busiest *status.Node
	consider := func(n *status.Node) {
		if busiest == nil || n.Load > busiest.Load {
			busiest = n
		}
	}
	for i := range d.Sources {
		consider(&d.Sources[i].Node)
	}
	for i := range d.Steps {
		consider(&d.Steps[i].Node)
		d.checkLookup(&d.Steps[i])
	}
	if len(d.workerLoads) == 0 || slices.Max(d.workerLoads) < 0.85 {
		return
	}
	level, advice := status.Note, "Raise parallelism, on more cores. /debug/pprof/profile shows where the time goes."
	if !d.Bounded && d.lagGrowth > 0 {
		level = status.Warning
	}
	if d.Cluster != nil {
		advice = "Add instances, up to one for each shard, or give this one more cores. /debug/pprof/profile shows where the time goes."
	}
	if slices.Min(d.workerLoads) < 0.5 {
		advice = "One worker has far more to do than another: look for a busy key or partition."
	}
	d.add(level, "bottleneck", busiest.Name, fmt.Sprintf("The job is short of CPU, and %s is the bottleneck: it takes %s of the workers' time.", busiest.Name, percent(busiest.Load)), advice)
}

func (d *diagnosis) checkLookup(s *status.Step) {
	if s.Kind != "lookup" || s.Pressure != status.OK || slices.ContainsFunc(d.found, func(f status.Finding) bool { return holdsUpRows(f) && f.Code != "slow-lookup" }) {
		return
	}
	if d.overdue[s.Name] || s.Backlog > 0 && slices.ContainsFunc(d.sourcesOf(&s.Node), func(s *status.Source) bool { return s.Pressure == status.High }) {
		d.add(status.Warning, "slow-lookup", s.Name,
			fmt.Sprintf("Stream %s is the bottleneck: its calls give %s a second, and it has %s to go.", s.Name, count(int64(s.Rate), "row"), count(s.Backlog, "event")),
			"Raise the lookup's concurrency, or give it a cache.")
	}
}

// holdsUpRows reports whether a finding delays rows whatever the watermark is.
func holdsUpRows(f status.Finding) bool {
	return slices.Contains([]string{"stuck", "sink-down", "slow-sink", "checkpoint", "slow-lookup"}, f.Code)
}

func (d *diagnosis) checkPartitions(s *status.Source) {
	in := func(state status.PartitionState) (first status.Partition, names string) {
		all := slices.DeleteFunc(slices.Clone(s.Partitions), func(p status.Partition) bool { return p.State != state })
		switch len(all) {
		case 0:
			return first, ""
		case 1:
			return all[0], all[0].Name
		}
		return all[0], fmt.Sprintf("%s (and %d more)", all[0].Name, len(all)-1)
	}
	if p, names := in(status.Unreachable); names != "" {
		d.add(status.Problem, "unreachable", s.Name, fmt.Sprintf("%s cannot be read%s: %s.", names, d.effectOfOutage(s), cmp.Or(p.Trouble, "its broker does not answer")),
			"Check the brokers and the network. The job retries, and loses nothing.")
	}
	if p, names := in(status.Uncommitted); names != "" && d.At.Sub(p.SilentSince) >= patience {
		d.add(status.Warning, "open-transaction", s.Name, fmt.Sprintf("%s has waited for a producer's open transaction for %s.", names, d.ago(p.SilentSince)),
			"Find the producer with kafka-transactions. The broker aborts the transaction after its timeout.")
	}
	if _, names := in(status.Paused); names != "" && !d.Bounded {
		d.add(status.Note, "paused", s.Name, names+" is paused until slower partitions catch up.", "This bounds the job's memory. If it lasts, look at the partition with the lowest watermark.")
	}
}

func (d *diagnosis) effectOfOutage(s *status.Source) string {
	switch {
	case s.Loading:
		return ", so the table does not finish loading"
	case s.Table:
		return ", so joins miss the table's changes"
	case !s.Proctime && slices.ContainsFunc(d.Steps, func(step status.Step) bool { return step.Windowed && slices.Contains(d.sourcesOf(&step.Node), s) }):
		return ", so no window closes"
	}
	return ""
}

func (d *diagnosis) checkRecords(s *status.Source) {
	if s.Skew != nil && s.Skew.Duration().Abs() >= d.skewLimit {
		text, advice := describeSkew(s)
		d.add(status.Problem, "skew", s.Name, text, advice)
	}
	if recent := d.recent[&s.Node]; recent.bad > 0 {
		d.add(status.Warning, "invalid", s.Name, fmt.Sprintf("%s of %s in the last minute could not be used (%s).", count(recent.bad, "record"), s.Name, percent(float64(recent.bad)/float64(recent.bad+recent.rows))),
			"The samples give each one's reason. Past max_invalid the job stops.")
	}
}

func describeSkew(s *status.Source) (text, advice string) {
	const year, zoneStep = 365 * 24 * time.Hour, 15 * time.Minute
	skew, direction := s.Skew.Duration(), "ahead of"
	if skew < 0 {
		skew, direction = skew.Abs(), "behind"
	}
	say := func(by, like string) string {
		return fmt.Sprintf("Event times in %s are %s %s their records' timestamps%s.", s.Name, by, direction, like)
	}
	switch zone := skew.Round(zoneStep); {
	case skew > 10*year:
		return say(count(int64(skew/year), "year"), ", which looks like a wrong unit"), "Check the unit in the time field's stream tag: s, ms, us or ns."
	case zone >= time.Hour && zone <= 14*time.Hour && (skew-zone).Abs() <= 2*time.Minute:
		return say(status.Length(zone), ", which looks like a time zone"), "The producer may write local time as if it were UTC. Mend that, or give the time field a zone tag."
	}
	return say(status.Length(skew), ""), "Check the producer's clock. If it is sending old events on purpose, nothing needs doing."
}

func (d *diagnosis) checkTopics(s *status.Source) {
	for _, t := range s.Topics {
		var behind status.Seconds
		for _, p := range s.Partitions {
			if p.Topic == t.Name {
				behind = max(behind, p.Behind)
			}
		}
		if t.Retention > 0 && behind >= t.Retention/2 {
			d.add(status.Warning, "retention", s.Name,
				fmt.Sprintf("The job is %s behind on %s, which keeps records for %s.", status.Length(behind.Duration()), t.Name, status.Length(t.Retention.Duration())),
				"Raise the topic's retention.ms until the job has caught up. If unread records are deleted, it stops.")
		}
		if t.Replicas == 1 {
			d.add(status.Note, "replication", s.Name, "Topic "+t.Name+" has a replication factor of 1, so it does not survive the loss of a broker.", "Use 3 in production.")
		}
	}
}

// checkSilence reports a row that would have been made but for a partition with nothing to read.
func (d *diagnosis) checkSilence(s *status.Step) {
	h := d.holdOn(s)
	if s.Next.IsZero() || d.Batch || h.partition == nil || h.abroad != nil || h.source.Proctime || !h.overtaken {
		return
	}
	switch p := h.partition; {
	case slices.ContainsFunc(d.found, func(f status.Finding) bool { return f.Code == "silent-partition" && f.Subject == h.source.Name }):
	case p.State == status.Idle && h.source.Quiet != "close":
		d.add(status.Warning, "silent-partition", h.source.Name, d.explain(h), "Set quiet: close in the watermark of "+h.source.Name+", if it is often silent for long.")
	case p.State == status.CaughtUp && d.isSilent(p):
		d.add(status.Warning, "silent-partition", h.source.Name, d.explain(h), "Check that its producer is running. If it is often this quiet, lower idle_timeout.")
	}
}
