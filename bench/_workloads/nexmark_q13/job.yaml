job: nexmark_q13
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
  side: {type: nexmark.Side, file: {path: "in/side-*.jsonl"}, table: [Key]}
streams:
  result:
    from: events
    where: Bid != nil
    join: {with: side, on: {"Bid.Auction % 10000": Key}}
    type: Row
    select:
      Auction: Bid.Auction
      Bidder: Bid.Bidder
      Price: Bid.Price
      DateTime: Bid.DateTime
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
