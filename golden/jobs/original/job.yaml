job: shop
watermark: {bound: 0s, idle_timeout: off, max_future: off}
sources:
  events: {type: Event, kafka: {brokers: none, topic: events}, time: T}
  others: {type: Event, kafka: {brokers: none, topic: others}, time: T}
streams:
  fresh: {from: [events, others], key: [K, T], dedup: true, ttl: forever}
  minutes:
    from: fresh
    key: [K]
    window: {tumbling: 1m, lateness: 1h}
    type: Event
    select: {T: window.End.Unix(), N: sum(N)}
    having: N < 10
  odd: {from: events, where: N%2 == 1, key: [K], ttl: forever, type: Event, select: {T: 0, N: sum(N)}}
  even: {from: events, where: N%2 == 0, key: [K], ttl: forever, type: Event, select: {T: 0, N: sum(N)}}
  paired: {from: events, join: {with: others, on: {K: K}, between: [-1h, 1h]}, type: Event, select: {N: events.N * others.N}}
sinks:
  table: {from: minutes, mysql: {dsn: none, table: minutes}}
  topic: {from: paired, kafka: {brokers: none, topic: paired}}
  files: {from: fresh, file: {path: "out/{K}.jsonl"}}
  odds: {from: odd, mysql: {dsn: none, table: odds}}
  evens: {from: even, mysql: {dsn: none, table: evens}}
