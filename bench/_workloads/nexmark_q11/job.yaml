job: nexmark_q11
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    key: [Bid.Bidder]
    window: {session: 10s}
    type: Row
    select: {Bids: count(), WindowStart: window.Start.UnixMilli(), WindowEnd: window.End.UnixMilli()}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
