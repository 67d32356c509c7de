package metrics

import "github.com/streamgen/streamgen/runtime/ops/status"

// families are all the metrics. docs/metrics.md lists them.
var families = []family{
	build.gauge("build_info", "Always 1. The label is the version of streamgen in the binary.", number),
	phases.gauge("phase", "1 for the phase that the job is in: starting, running or stopping.", flag),
	job.gauge("start_timestamp_seconds", "When the job started.",
		func(r *status.Report) reading { return timestamp(r.Started) }),
	job.gauge("state_memory_bytes", "The budget, state.memory.",
		func(r *status.Report) reading { return number(r.MemoryBytes) }),
	job.gauge("state_spilled_bytes", "The disk that the state beyond the budget takes.",
		func(r *status.Report) reading { return number(r.SpilledBytes) }),
	alerts.gauge("alert_firing", "1 while one of the job's own alerts fires.", flag),
	findings.gauge("findings", "Findings on the status page, by their heading in the runbook.", number),

	nodes.counter("rows_total", "A source's valid events, the rows that a step made, or those that a sink was given.",
		func(n status.Node) reading { return number(n.Rows) }),
	nodes.counter("busy_seconds_total", "Time spent on it by all workers, or by a sink's writer.",
		func(n status.Node) reading { return number(n.Busy) }),
	nodes.counter("blocked_seconds_total", "Time that it waited for something downstream, in the average worker.",
		func(n status.Node) reading { return number(n.Blocked) }),

	sources.counter("source_read_bytes_total", "Bytes of the records read.",
		func(s status.Source) reading { return number(s.Bytes) }),
	sources.counter("source_invalid_records_total", "Records that were invalid.",
		func(s status.Source) reading { return number(s.Invalid) }),
	sources.counter("source_blank_records_total", "Blank lines and tombstones skipped.",
		func(s status.Source) reading { return number(s.Blank) }),
	sources.gauge("source_lag_records", "Records still to be read, in the partitions where that is known.", lag),
	sources.gauge("source_lag_seconds", "Age of the record last read, in the partition that is furthest behind. 0 without lag.", behind),
	sources.gauge("source_watermark_timestamp_seconds", "The source's watermark.",
		func(s status.Source) reading { return timestamp(s.Watermark) }),
	sources.gauge("source_skew_seconds", "Event time minus the record's timestamp: the median of recent records.", skew),
	partitionStates.gauge("source_partitions", "Partitions or files in each state.", number),

	partitions.gauge("partition_lag_records", "Records still to be read.",
		func(p status.Partition) reading { return number(p.Lag).when(p.Lag >= 0) }),
	partitions.gauge("partition_lag_seconds", "Age of the record last read. 0 without lag.",
		func(p status.Partition) reading { return number(p.Behind) }),
	partitions.gauge("partition_watermark_timestamp_seconds", "The partition's watermark.",
		func(p status.Partition) reading { return timestamp(p.Watermark) }),
	topics.gauge("topic_retention_seconds", "How long the topic keeps a record, if there is a limit.",
		func(t status.Topic) reading { return number(t.Retention).when(t.Retention > 0) }),
	topics.gauge("topic_replicas", "The fewest replicas of any of the topic's partitions.",
		func(t status.Topic) reading { return number(t.Replicas).when(t.Replicas > 0) }),

	steps.gauge("step_watermark_timestamp_seconds", "The step's watermark.",
		func(s status.Step) reading { return timestamp(s.Watermark) }),
	steps.gauge("step_next_output_timestamp_seconds", "The watermark at which it next makes a row, if it holds anything that waits for one.",
		func(s status.Step) reading { return timestamp(s.Next) }),
	steps.counter("step_late_events_total", "Events that came too late.",
		func(s status.Step) reading { return number(s.Late) }),
	steps.counter("step_failed_events_total", "Events skipped because their lookup failed.",
		func(s status.Step) reading { return number(s.Failed) }),
	steps.gauge("step_bound_shortfall_seconds", "How much larger a bound would have taken 99.9% of the late events.",
		func(s status.Step) reading { return number(s.Shortfall) }),
	steps.gauge("step_state_bytes", "Estimated memory of its state.",
		func(s status.Step) reading { return number(s.StateBytes) }),
	steps.gauge("step_state_entries", "Keys, accumulators or events that it holds.",
		func(s status.Step) reading { return number(s.Entries) }),

	sinks.counter("sink_written_rows_total", "Rows that have reached the sink.",
		func(s sink) reading { return number(s.Written) }),
	sinks.counter("sink_writes_total", "Calls that took them there.",
		func(s sink) reading { return number(s.Writes) }),
	sinks.gauge("sink_latency_seconds", "Time from the making of the last write's rows until they were written.",
		func(s sink) reading { return number(s.Latency).when(!s.LastWrite.IsZero()) }),
	sinks.gauge("sink_last_write_timestamp_seconds", "When it was last written.",
		func(s sink) reading { return timestamp(s.LastWrite) }),
	sinks.gauge("sink_waiting_seconds", "Age of the oldest row that it has yet to get. 0 if none waits.",
		func(s sink) reading { return age(s.WaitingSince, s.now) }),
	sinks.gauge("sink_retrying", "1 while a failed write is being retried.",
		func(s sink) reading { return flag(s.Trouble != "") }),

	workers.counter("worker_busy_seconds_total", "Time that the worker spent working.",
		func(w worker) reading { return number(w.Busy) }),
	workers.counter("worker_blocked_seconds_total", "Time that it waited for something downstream.",
		func(w worker) reading { return number(w.Blocked) }),
	workers.gauge("worker_stuck_seconds", "How long it has been stuck in one source, stream or sink. 0 if it is not.",
		func(w worker) reading { return age(w.StuckSince, w.now) }),

	checkpoints.counter("checkpoints_completed_total", "Checkpoints completed.",
		func(r *status.Report) reading { return number(r.Checkpoints.Completed) }),
	checkpoints.counter("checkpoint_failures_total", "Times that a checkpoint timed out.",
		func(r *status.Report) reading { return number(r.Checkpoints.Failures) }),
	checkpoints.gauge("checkpoint_consecutive_failures", "Timeouts since the last complete checkpoint.",
		func(r *status.Report) reading { return number(r.Checkpoints.Failing) }),
	checkpoints.gauge("checkpoint_pending_seconds", "Age of the checkpoint under way. 0 if there is none.",
		func(r *status.Report) reading { return age(r.Checkpoints.PendingSince, r.At) }),
	lastCheckpoint.gauge("last_checkpoint_timestamp_seconds", "When the last checkpoint was complete.",
		func(c status.Checkpoint) reading { return timestamp(c.Finished) }),
	lastCheckpoint.gauge("last_checkpoint_duration_seconds", "How long it took until it was stored.",
		func(c status.Checkpoint) reading { return number(c.Duration) }),
	lastCheckpoint.gauge("last_checkpoint_pause_seconds", "How long it paused the workers.",
		func(c status.Checkpoint) reading { return number(c.Pause) }),
	lastCheckpoint.gauge("last_checkpoint_size_bytes", "Bytes that it stored.",
		func(c status.Checkpoint) reading { return number(c.Bytes) }),

	cluster.gauge("cluster_instances", "Instances in the cluster.",
		func(c *status.Cluster) reading { return number(c.Instances) }),
	cluster.gauge("cluster_shards", "Shards of the whole job.",
		func(c *status.Cluster) reading { return number(c.Shards) }),
	cluster.gauge("cluster_owned_shards", "Shards that this instance owns. 0 on a standby.",
		func(c *status.Cluster) reading { return number(len(c.Owned)) }),
	shards.gauge("shard_running", "1 if the shard runs, and 0 while it starts or stops.",
		func(s status.Shard) reading { return flag(s.Phase == status.Running) }),
	shards.gauge("shard_epoch", "Rises each time that the shard is taken.",
		func(s status.Shard) reading { return number(float64(s.Epoch)) }),
	shards.gauge("shard_checkpoint", "The number of the shard's last checkpoint.",
		func(s status.Shard) reading { return number(float64(s.Checkpoint)) }),
	elsewhere.gauge("source_elsewhere_watermark_timestamp_seconds", "The watermark of another instance's shard, while that holds the source's lowest.",
		func(e *status.Elsewhere) reading { return timestamp(e.Watermark) }),
	elsewhere.gauge("source_elsewhere_heard_timestamp_seconds", "When that shard was last heard from.",
		func(e *status.Elsewhere) reading { return timestamp(e.Heard) }),
}

func lag(s status.Source) (total reading) {
	for _, p := range s.Partitions {
		if p.Lag >= 0 {
			total = number(total.value + float64(p.Lag))
		}
	}
	return total
}

func behind(s status.Source) reading {
	var furthest status.Seconds
	for _, p := range s.Partitions {
		furthest = max(furthest, p.Behind)
	}
	return number(furthest)
}

func skew(s status.Source) reading {
	if s.Skew == nil {
		return reading{}
	}
	return number(*s.Skew)
}
