job: sums
checkpoint: {interval: 200ms}
sources:
  orders:
    type: Order
    kafka: {brokers: "${BROKERS}", topic: "${TOPIC}", group: "${GROUP}"}
    time: Time
    watermark: {bound: 0s, idle_timeout: off}
streams:
  minutes:
    from: orders
    key: [Category]
    window: {tumbling: 1m}
    type: Sum
    select:
      WindowEnd: window.End.Unix()
      Amount: sum(Amount)
sinks:
  minutes_table: {from: minutes, mysql: {dsn: "${DSN}", table: minutes}}
  minutes_file: {from: minutes, file: {path: out/minutes.jsonl}}
  late_file: {from: minutes.late, file: {path: out/late.jsonl}}
  invalid_file: {from: orders.invalid, file: {path: out/invalid.jsonl}}
