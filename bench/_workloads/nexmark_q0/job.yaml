job: nexmark_q0
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    type: nexmark.BidRow
    select: {Auction: Bid.Auction, Bidder: Bid.Bidder, Price: Bid.Price, DateTime: Bid.DateTime, Extra: Bid.Extra}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
