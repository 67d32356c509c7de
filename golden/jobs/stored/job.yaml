# The folders in testdata hold this job's state, so it may grow but not change.
job: stored
watermark: {idle_timeout: off, max_future: off}
sources:
  a: {type: Event, kafka: {brokers: none, topic: a}, time: T, watermark: {bound: 2s}}
  b: {type: Event, kafka: {brokers: none, topic: b}, time: T, watermark: {bound: 1s}}
  prices: {type: Price, kafka: {brokers: none, topic: prices}, table: [Key]}
streams:
  tumbling:
    from: a
    key: [Key]
    window: {tumbling: 20s, lateness: 10s}
    type: Stats
    select: &stats
      End: rowtime.UnixMilli() + 1
      Counts: "[3]int64{count(), count(Extra), countIf(N > 2)}"
      Sums: "[2]int64{int64(sum(N)), int64(sumIf(N, N > 2))}"
      Floats: "[3]float64{sum(Amount), math.Round(1e6 * avg(Amount)), math.Round(1e3 * stddev(Amount))}"
      Ends: "[2]float64{min(Amount), max(Amount)}"
      Picks: "[4]string{first(User), last(User), minBy(User, N), maxBy(User, N)}"
      Distinct: "[3]int64{countDistinct(User), countDistinct(N), approxDistinct(User)}"
      Median: math.Round(quantile(Amount, 0.5))
      Users: agg[Roll](User)
  sliding: {from: a, key: [Key], window: {sliding: 30s, every: 10s}, type: Stats, select: *stats}
  sessions: {from: a, key: [Key], window: {session: 2s, lateness: 10s}, type: Stats, select: *stats}
  running: {from: a, key: [Key], ttl: 15s, type: Stats, select: *stats}
  cumulative:
    from: a
    key: [Key]
    window: {cumulative: 1m, every: 10s, lateness: 5s}
    type: Sum
    select: &sum {Start: window.Start.Unix(), End: window.End.Unix(), N: sum(N)}
  patient: {from: a, key: [Key], window: {sliding: 20s, every: 5s, lateness: 10s}, type: Sum, select: *sum, having: N%2 == 0}
  days: {from: a, key: [Key], window: {tumbling: 1d, zone: Europe/Berlin, early: 1s}, type: Sum, select: *sum}
  months: {from: a, key: [Key], window: {tumbling: 1mo}, type: Sum, select: *sum}
  best: {from: a, key: [Key], window: {tumbling: 10s}, top: {n: 2, by: [N desc]}, type: Sum, select: *sum}
  ranked: {from: a, key: [Key], window: {tumbling: 10s, lateness: 15s}, top: {n: 2, by: [N desc]}, type: Sum, select: *sum}
  cascade: {from: best, key: [Key], window: {tumbling: 1m}, type: Sum, select: *sum}
  visits: {from: b, key: [Key], window: {session: 3s}, type: Sum, select: *sum}
  totals: {from: b, key: [Key], ttl: forever, type: Sum, select: {Start: 0, End: 0, N: sum(N)}, having: N%3 != 0}
  fresh: {from: a, key: [User], dedup: true, ttl: 20s}
  unique: {from: [a, b], key: [User, N], dedup: true, ttl: forever}

  inner:
    from: a
    join: {with: b, on: {Key: Key}, between: [-3s, 3s]}
    type: Pair
    select: &pair {Left: a.ID, Right: b.ID}
  left: {from: a, join: {with: b, on: {Key: Key}, between: [0s, 2s], kind: left}, type: Pair, select: *pair}
  right: {from: a, join: {with: b, on: {Key: Key}, between: [-2s, 0s], kind: right}, type: Pair, select: *pair}
  full: {from: a, join: {with: b, on: {User: User}, between: [-9s, 9s], kind: full}, type: Pair, select: *pair}
  expiring: {from: a, join: {with: b, on: {User: User}}, ttl: 10s, type: Pair, select: *pair}
  forever: {from: a, join: {with: b, on: {User: User, N: N}}, ttl: forever, type: Pair, select: *pair}
  newest: {from: a, join: {with: b, on: {User: User}, asof: true, kind: left}, type: Pair, select: *pair}
  priced: {from: a, join: {with: prices, on: {Key: Key}, kind: left}, type: Pair, select: {Left: ID, Right: prices.Cents}}

  timed: {from: [a, b], key: [Key], process: Tracker, order: time, ttl: 30s, type: Pair}
  arrived: {from: b, key: [Key], process: Tracker, order: arrival, ttl: forever, type: Pair}
  looked: {from: b, lookup: {func: Double, as: twice, timeout: 1m}, type: Pair, select: {Left: ID, Right: twice}}
  pairs: {from: [inner, expiring, forever, newest, priced]}
sinks:
  tumbling: {from: tumbling, stdout: {}}
  sliding: {from: sliding, stdout: {}}
  sessions: {from: sessions, key: [Key, End], stdout: {}}
  running: {from: running, stdout: {}}
  cumulative: {from: cumulative, mysql: {dsn: none, table: cumulative}}
  patient: {from: patient, mysql: {dsn: none, table: patient}}
  patient_file: {from: patient, file: {path: out/patient.jsonl}}
  days: {from: days, mysql: {dsn: none, table: days}}
  months: {from: months, mysql: {dsn: none, table: months}}
  best: {from: best, kafka: {brokers: none, topic: best}}
  ranked: {from: ranked, key: [Key, End], mysql: {dsn: none, table: ranked}}
  cascade: {from: cascade, stdout: {}}
  visits: {from: visits, file: {path: out/visits.csv}}
  totals: {from: totals, mysql: {dsn: none, table: totals}}
  fresh: {from: fresh, file: {path: "out/fresh/{Key}.jsonl"}}
  unique: {from: unique, stdout: {}}
  pairs: {from: pairs, stdout: {}}
  left: {from: left, stdout: {}}
  right: {from: right, stdout: {}}
  full: {from: full, stdout: {}}
  timed: {from: timed, stdout: {}}
  arrived: {from: arrived, stdout: {}}
  looked: {from: looked, stdout: {}}
  late: {from: sliding.late, stdout: {}}
