job: nexmark_q19
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    key: [Bid.Auction]
    process: TopTen
    order: arrival
    ttl: forever
    type: Row
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
