job: nexmark_q12
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: proctime}
streams:
  result:
    from: events
    where: Bid != nil
    key: [Bid.Bidder]
    window: {tumbling: 10s}
    type: Row
    select: {Bids: count(), WindowStart: window.Start.UnixMilli()}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
