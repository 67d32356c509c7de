job: shared
checkpoint: {url: shared}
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
  rest: {from: [pairs, timed]}
sinks:
  minutes_table: {from: minutes, mysql: {dsn: "${DSN}", table: minutes}}
  quarters_table: {from: quarters, mysql: {dsn: "${DSN}", table: quarters}}
  minutes_topic: {from: minutes, kafka: {brokers: "${BROKERS}", topic: "${TOPIC_minutes}"}}
  rest_topic: {from: rest, kafka: {brokers: "${BROKERS}", topic: "${TOPIC_rest}"}}
  late_topic: {from: minutes.late, kafka: {brokers: "${BROKERS}", topic: "${TOPIC_late}"}}
