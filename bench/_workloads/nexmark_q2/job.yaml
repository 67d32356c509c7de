job: nexmark_q2
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil && Bid.Auction%123 == 0
    type: Row
    select: {Auction: Bid.Auction, Price: Bid.Price}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
