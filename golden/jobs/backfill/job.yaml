job: backfill
watermark: {bound: 5s, idle_timeout: off, max_future: off}
sources:
  events: {type: Event, kafka: {brokers: none, topic: events}, time: T}
  others: {type: Event, kafka: {brokers: none, topic: others}, time: T}
  arrivals: {type: Event, kafka: {brokers: none, topic: arrivals}, time: proctime}
streams:
  odd:
    from: events
    key: [K]
    window: {tumbling: 7s}
    type: Sum
    select: &sum {Start: window.Start, End: window.End.UnixMilli(), N: sum(N)}
  cascade: {from: odd, key: [K], window: {sliding: 25s, every: 10s}, type: Sum, select: *sum}
  growing: {from: events, key: [K], window: {cumulative: 1m, every: 20s, early: 1s}, type: Sum, select: *sum}
  days: {from: events, key: [K], window: {tumbling: 1d, zone: Europe/Berlin}, type: Sum, select: *sum}
  best: {from: events, key: [K], window: {tumbling: 10s, lateness: 1m}, top: {n: 2, by: [N desc], rank: Rank}, type: Ranked, select: *sum, having: N > 0}
  pairs:
    from: events
    join: {with: others, on: {K: K}, between: [-3s, 8s], kind: left}
    type: Event
    select: {K: events.K, T: events.T, N: "cond(others == nil, 1000, events.N)"}
  paired: {from: pairs, key: [K], window: {tumbling: 10s}, type: Sum, select: *sum}
  checked: {from: odd, lookup: {func: Double, as: twice}, type: Sum, select: {N: twice}}

  unique: {from: events, key: [K, T], dedup: true, ttl: forever}
  uniques: {from: unique, key: [K], window: {tumbling: 10s}, type: Sum, select: *sum}
  sessions: {from: events, key: [K], window: {session: 3s}, type: Sum, select: *sum}
  stragglers: {from: odd.late, key: [K], window: {tumbling: 1h}, type: Sum, select: *sum}
  arrived: {from: arrivals, key: [K], window: {tumbling: 10s}, type: Sum, select: *sum}
  asked: {from: events, lookup: {func: Ask, as: answer}}
sinks:
  odd: {from: odd, key: [K, Start], mysql: {dsn: none, table: odd}}
  cascade: {from: cascade, mysql: {dsn: none, table: cascade}}
  growing: {from: growing, mysql: {dsn: none, table: growing}}
  days: {from: days, mysql: {dsn: none, table: days}}
  best: {from: best, mysql: {dsn: none, table: best}}
  paired: {from: paired, mysql: {dsn: none, table: paired}}
  checked: {from: checked, mysql: {dsn: none, table: checked}}

  newest: {from: odd, key: [K], mysql: {dsn: none, table: newest}}
  uniques: {from: uniques, mysql: {dsn: none, table: uniques}}
  sessions: {from: sessions, mysql: {dsn: none, table: sessions}}
  stragglers: {from: stragglers, mysql: {dsn: none, table: stragglers}}
  arrived: {from: arrived, mysql: {dsn: none, table: arrived}}
  asked: {from: asked, stdout: {}}
  topic: {from: odd, kafka: {brokers: none, topic: odd}}
