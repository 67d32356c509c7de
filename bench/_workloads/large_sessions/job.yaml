job: large_sessions
watermark: {bound: 10s}
sources:
  visits: {type: Visit, file: {path: "in/visits-*.jsonl"}, time: EventTime}
streams:
  result:
    from: visits
    key: [UserID]
    window: {session: 30m}
    type: Session
    select:
      Visits: count()
      Amount: sum(Amount)
      Page: max(Page)
      Referrer: max(Referrer)
      WindowStart: window.Start.UnixMilli()
      WindowEnd: window.End.UnixMilli()
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
