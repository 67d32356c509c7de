# This is the job in ../original, with its sources in another order, two names swapped and most others changed.
job: shop
watermark: {bound: 0s, idle_timeout: off, max_future: off}
sources:
  added: {was: others, type: Event, kafka: {brokers: none, topic: others}, time: T}
  orders: {was: [sales, events], type: Event, kafka: {brokers: none, topic: events}, time: T}
streams:
  unique: {was: fresh, from: [orders, added], key: [K, T], dedup: true, ttl: forever}
  minutes:
    from: unique
    key: [K]
    window: {tumbling: 1m, lateness: 1h}
    type: Event
    select: {T: window.End.Unix(), N: sum(N)}
    having: N < 10
  even: {was: odd, from: orders, where: N%2 == 1, key: [K], ttl: forever, type: Event, select: {T: 0, N: sum(N)}}
  odd: {was: even, from: orders, where: N%2 == 0, key: [K], ttl: forever, type: Event, select: {T: 0, N: sum(N)}}
  matched: {was: paired, from: orders, join: {with: added, on: {K: K}, between: [-1h, 1h]}, type: Event, select: {N: orders.N * added.N}}
sinks:
  db: {was: table, from: minutes, mysql: {dsn: none, table: minutes}}
  bus: {was: topic, from: matched, kafka: {brokers: none, topic: paired}}
  archive: {was: files, from: unique, file: {path: "out/{K}.jsonl"}}
  odds: {from: even, mysql: {dsn: none, table: odds}}
  evens: {from: odd, mysql: {dsn: none, table: evens}}
