job: nexmark_q22
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    type: Row
    select:
      Auction: Bid.Auction
      Bidder: Bid.Bidder
      Price: Bid.Price
      Channel: Bid.Channel
      Dir1: segment(Bid.URL, 3)
      Dir2: segment(Bid.URL, 4)
      Dir3: segment(Bid.URL, 5)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
