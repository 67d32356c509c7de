job: large_running
watermark: {bound: 10s}
sources:
  visits: {type: Visit, file: {path: "in/visits-*.jsonl"}, time: EventTime}
streams:
  result:
    from: visits
    key: [UserID]
    ttl: forever
    type: Profile
    select:
      Visits: count()
      Amount: sum(Amount)
      Page: max(Page)
      Referrer: max(Referrer)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
