package templates

import "strings"

// A chart is a panel of the dashboard. In its queries, {JOB stands for the start of a selector of the job's series.
type chart struct {
	title, unit string
	queries     []query
}

type query struct{ legend, expr string }

var charts = []chart{
	{"Alerts firing", "none", []query{{"{{alert}}", `streamgen_alert_firing{JOB}`}}},
	{"Findings", "none", []query{{"{{level}}: {{code}}", `streamgen_findings{JOB}`}}},
	{"Rows a second", "short", []query{{"{{role}} {{name}}", `rate(streamgen_rows_total{JOB}[$__rate_interval])`}}},

	{"Lag in records", "short", []query{{"{{source}}", `streamgen_source_lag_records{JOB}`}}},
	{"Lag in time", "s", []query{{"{{source}}", `streamgen_source_lag_seconds{JOB}`}}},
	{"Partitions", "none", []query{{"{{source}}: {{state}}", `streamgen_source_partitions{JOB} != 0`}}},

	{"Clock minus watermark", "s", []query{
		{"source {{source}}", `time() - streamgen_source_watermark_timestamp_seconds{JOB}`},
		{"step {{step}}", `time() - streamgen_step_watermark_timestamp_seconds{JOB}`},
	}},
	{"Event time minus record timestamp", "s", []query{{"{{source}}", `streamgen_source_skew_seconds{JOB}`}}},
	{"Late, invalid and failed, a second", "short", []query{
		{"{{step}}.late", `rate(streamgen_step_late_events_total{JOB}[$__rate_interval])`},
		{"{{source}}.invalid", `rate(streamgen_source_invalid_records_total{JOB}[$__rate_interval])`},
		{"{{step}}.failed", `rate(streamgen_step_failed_events_total{JOB}[$__rate_interval])`},
	}},

	{"Busy, where 100% is one worker", "percentunit", []query{{"{{role}} {{name}}", `rate(streamgen_busy_seconds_total{JOB}[$__rate_interval])`}}},
	{"Backpressure", "percentunit", []query{{"{{role}} {{name}}", `rate(streamgen_blocked_seconds_total{JOB}[$__rate_interval])`}}},
	{"Memory", "bytes", []query{
		{"state of {{step}}", `streamgen_step_state_bytes{JOB}`},
		{"process", `process_resident_memory_bytes and on (job, instance) streamgen_build_info{JOB}`},
	}},

	{"Rows written a second", "short", []query{{"{{sink}}", `rate(streamgen_sink_written_rows_total{JOB}[$__rate_interval])`}}},
	{"Sink latency", "s", []query{
		{"{{sink}}: last write", `streamgen_sink_latency_seconds{JOB}`},
		{"{{sink}}: oldest waiting row", `streamgen_sink_waiting_seconds{JOB}`},
	}},
	{"Time since the last write", "s", []query{{"{{sink}}", `time() - streamgen_sink_last_write_timestamp_seconds{JOB}`}}},

	{"Checkpoint time", "s", []query{
		{"until stored", `streamgen_last_checkpoint_duration_seconds{JOB}`},
		{"workers paused", `streamgen_last_checkpoint_pause_seconds{JOB}`},
		{"under way", `streamgen_checkpoint_pending_seconds{JOB}`},
	}},
	{"Checkpoint size", "bytes", []query{{"last", `streamgen_last_checkpoint_size_bytes{JOB}`}}},
	{"Checkpoints a minute", "short", []query{
		{"completed", `60 * rate(streamgen_checkpoints_completed_total{JOB}[$__rate_interval])`},
		{"timed out", `60 * rate(streamgen_checkpoint_failures_total{JOB}[$__rate_interval])`},
	}},
}

// panels lays the charts out as Grafana's JSON has them.
func (d Deployment) panels() (panels []any) {
	type object = map[string]any
	const columns, width, height = 3, 8, 8
	for i, c := range charts {
		var targets []object
		for n, q := range c.queries {
			expr := strings.ReplaceAll(q.expr, "{JOB", `{job_name="`+d.Job+`"`)
			targets = append(targets, object{"refId": string(rune('A' + n)), "expr": expr, "legendFormat": q.legend})
		}
		panels = append(panels, object{
			"id": i + 1, "type": "timeseries", "title": c.title, "targets": targets,
			"datasource":  object{"type": "prometheus", "uid": "${datasource}"},
			"gridPos":     object{"x": i % columns * width, "y": i / columns * height, "w": width, "h": height},
			"fieldConfig": object{"defaults": object{"unit": c.unit}},
		})
	}
	return panels
}
