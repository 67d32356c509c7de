job: nexmark_q18
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    key: [Bid.Bidder, Bid.Auction]
    ttl: forever
    type: nexmark.Bid
    select:
      Price: last(Bid.Price)
      Channel: last(Bid.Channel)
      URL: last(Bid.URL)
      DateTime: last(Bid.DateTime)
      Extra: last(Bid.Extra)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
