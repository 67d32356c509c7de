job: updates
checkpoint: {interval: 200ms}
sources:
  orders:
    type: Order
    kafka: {brokers: "${BROKERS}", topic: "${TOPIC}", group: "${GROUP}"}
    time: Time
    watermark: {bound: 0s, idle_timeout: off}
streams:
  sessions:
    from: orders
    key: [Category]
    window: {session: 30s, lateness: 5m}
    type: Sum
    select: &sum {WindowEnd: window.End.Unix(), Amount: sum(Amount)}
  best:
    from: orders
    key: [Category]
    window: {tumbling: 1m, lateness: 5m}
    top: {n: 2, by: [Amount desc], rank: Rank}
    type: Place
    select: *sum
    having: Amount > 0
  totals:
    from: orders
    key: [{Category: 'cond(Category != "a", new(Category), nil)'}]
    ttl: forever
    type: Total
    select: {Amount: sum(Amount)}
    having: Amount != 0
sinks:
  sessions_table: {from: sessions, mysql: {dsn: "${DSN}", table: sessions}}
  sessions_topic: {from: sessions, kafka: {brokers: "${BROKERS}", topic: "${SESSIONS}"}}
  best_table: {from: best, mysql: {dsn: "${DSN}", table: best}}
  totals_table: {from: totals, mysql: {dsn: "${DSN}", table: totals}}
