# A sample a minute. Each job is well at 10 minutes, if only just, and not at 30.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'streamgen_build_info{job_name="shop"}', values: 1x10 stale}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenDown}
      - eval_time: 30m
        alertname: StreamgenDown
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical}
            exp_annotations:
              summary: shop is not being scraped. If it has stopped, its log says why
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/guarantees.md#refusals
  - interval: 1m
    input_series:
      - {series: 'streamgen_source_lag_seconds{job_name="shop", source="orders"}', values: 300x10 360x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenLag}
      - eval_time: 30m
        alertname: StreamgenLag
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning, source: "orders"}
            exp_annotations:
              summary: shop reads orders 6m 0s behind
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#lag
  - interval: 1m
    input_series:
      - {series: 'streamgen_partition_lag_seconds{job_name="shop", source="orders", topic="t", partition="0"}', values: 1800x10 1801x30}
      - {series: 'streamgen_partition_lag_seconds{job_name="shop", source="orders", topic="t", partition="1"}', values: 0x40}
      - {series: 'streamgen_topic_retention_seconds{job_name="shop", source="orders", topic="t"}', values: 3600x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenRetentionNear}
      - eval_time: 30m
        alertname: StreamgenRetentionNear
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical, source: "orders", topic: "t"}
            exp_annotations:
              summary: shop is behind by over half the retention of t
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#retention
  - interval: 1m
    input_series:
      - {series: 'streamgen_source_partitions{job_name="shop", source="orders", state="unreachable"}', values: 0x10 2x30}
      - {series: 'streamgen_source_partitions{job_name="shop", source="orders", state="idle"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenUnreachable}
      - eval_time: 30m
        alertname: StreamgenUnreachable
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical, source: "orders", state: "unreachable"}
            exp_annotations:
              summary: shop cannot reach 2 of the partitions of orders
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#unreachable
  - interval: 1m
    input_series:
      - {series: 'streamgen_findings{job_name="shop", code="silent-partition"}', values: 1x5 stale _x4 1x30}
      - {series: 'streamgen_findings{job_name="shop", code="late"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenSilentPartition}
      - eval_time: 30m
        alertname: StreamgenSilentPartition
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning, code: "silent-partition"}
            exp_annotations:
              summary: shop holds its results back for a silent partition
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#silent-partition
  - interval: 1m
    input_series:
      - {series: 'streamgen_source_skew_seconds{job_name="shop", source="orders"}', values: 600x10 -28800x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenSkew}
      - eval_time: 30m
        alertname: StreamgenSkew
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning, source: "orders"}
            exp_annotations:
              summary: shop reads event times in orders that are 8h 0m 0s from their records' timestamps
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#skew
  - interval: 1m
    input_series:
      - {series: 'streamgen_rows_total{job_name="shop", role="source", name="orders"}', values: 0+1000x40}
      - {series: 'streamgen_rows_total{job_name="shop", role="sink", name="db"}', values: 0+9000x40}
      - {series: 'streamgen_step_late_events_total{job_name="shop", step="stats"}', values: 0+9x10 140+50x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenLate}
      - eval_time: 30m
        alertname: StreamgenLate
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning}
            exp_annotations:
              summary: shop finds 5% of its events late
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#late
  - interval: 1m
    input_series:
      - {series: 'streamgen_source_invalid_records_total{job_name="shop", source="orders"}', values: 7x25 8x15}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenInvalid}
      - eval_time: 30m
        alertname: StreamgenInvalid
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning, source: "orders"}
            exp_annotations:
              summary: shop has left out invalid records of orders
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#invalid
  - interval: 1m
    input_series:
      - {series: 'streamgen_checkpoint_consecutive_failures{job_name="shop"}', values: 2x10 3x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenCheckpointsFailing}
      - eval_time: 30m
        alertname: StreamgenCheckpointsFailing
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical}
            exp_annotations:
              summary: shop has had 3 checkpoint timeouts in a row
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#checkpoint
  - interval: 1m
    input_series:
      - {series: 'streamgen_sink_waiting_seconds{job_name="shop", sink="db"}', values: 300x10 360x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenSinkDown}
      - eval_time: 30m
        alertname: StreamgenSinkDown
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical, sink: "db"}
            exp_annotations:
              summary: shop has rows that have waited 6m 0s for db
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#sink-down
  - interval: 1m
    input_series:
      - {series: 'streamgen_busy_seconds_total{job_name="shop", role="sink", name="db"}', values: 0+50x10 557+57x30}
      - {series: 'streamgen_busy_seconds_total{job_name="shop", role="step", name="stats"}', values: 0+60x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenSlowSink}
      - eval_time: 30m
        alertname: StreamgenSlowSink
        exp_alerts:
          - exp_labels: {job_name: shop, severity: warning, role: "sink", name: "db"}
            exp_annotations:
              summary: shop writes to db 95% of the time
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#slow-sink
  - interval: 1m
    input_series:
      - {series: 'streamgen_worker_stuck_seconds{job_name="shop", worker="0"}', values: 300x10 360x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: StreamgenStuck}
      - eval_time: 30m
        alertname: StreamgenStuck
        exp_alerts:
          - exp_labels: {job_name: shop, severity: critical, worker: "0"}
            exp_annotations:
              summary: shop has a worker that has been stuck for 6m 0s
              runbook_url: https://github.com/streamgen/streamgen/blob/main/docs/runbook.md#stuck
