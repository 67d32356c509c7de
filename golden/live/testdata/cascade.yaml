job: cascade
sources:
  orders:
    type: Order
    kafka: {brokers: "${BROKERS}", topic: "${TOPIC}", group: "${GROUP}"}
    time: Time
    watermark: {bound: 10s, idle_timeout: off}
streams:
  minutes:
    from: orders
    key: [Category]
    window: {tumbling: 1m}
    type: Sum
    select:
      WindowEnd: window.End.Unix()
      Amount: sum(Amount)
  quarters:
    from: minutes
    key: [Category]
    window: {tumbling: 15m}
    type: Sum
    select:
      WindowEnd: window.End.Unix()
      Amount: sum(Amount)
  next: {from: orders}
  pairs:
    from: orders
    join: {with: next, on: {ID: ID-1}, between: [-1m, 30s], kind: left}
    type: Sum
    select:
      WindowEnd: int64(ID)
      Amount: cond(next != nil, next.Amount, 0)
  timed: {from: orders, key: [Category], process: Minute, order: time, ttl: 1h, type: Sum}
sinks:
  pairs_file: {from: pairs, file: {path: out/pairs.jsonl}}
  timed_file: {from: timed, file: {path: out/timed.jsonl}}
  minutes_table: {from: minutes, mysql: {dsn: "${DSN}", table: minutes}}
  minutes_topic: {from: minutes, kafka: {brokers: "${BROKERS}", topic: "${OUT_TOPIC}"}}
  minutes_file: {from: minutes, file: {path: out/minutes.jsonl}}
  quarters_table: {from: quarters, mysql: {dsn: "${DSN}", table: quarters}}
  quarters_file: {from: quarters, file: {path: out/quarters.jsonl}}
  late_file: {from: minutes.late, file: {path: out/late.jsonl}}
  invalid_file: {from: orders.invalid, file: {path: out/invalid.jsonl}}
