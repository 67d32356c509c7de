job: large
sources:
  visits: {type: Visit, kafka: {brokers: none, topic: visits}, time: T, watermark: {bound: 0s}}
  sales: {type: Visit, kafka: {brokers: none, topic: sales}, time: T, watermark: {bound: 0s}}
  clicks: {type: Visit, kafka: {brokers: none, topic: clicks}, time: T, watermark: {bound: 0s, idle_timeout: off}}
streams:
  running: {from: visits, key: [K], ttl: 24h, type: Total, select: {N: sum(N), T: 0}}
  sessions: {from: sales, key: [K], window: {session: 1h}, type: Total, select: {N: sum(N), T: window.End.Unix()}}
  days: {from: sales, key: [K], window: {tumbling: 1d}, type: Total, select: {N: countDistinct(N), T: window.End.Unix()}}
  paired: {from: visits, join: {with: sales, on: {K: K}, between: [0s, 12h]}, type: Total, select: {K: visits.K, N: sales.N, T: sales.T}}
  early: {from: clicks, key: [K], window: {session: 1h, early: 1s}, type: Total, select: {N: sum(N), T: window.End.Unix()}}
sinks:
  early: {from: early, stdout: {}}
  running: {from: running, stdout: {}}
  sessions: {from: sessions, kafka: {brokers: none, topic: sessions}}
  days: {from: days, kafka: {brokers: none, topic: days}}
  paired: {from: paired, stdout: {}}
