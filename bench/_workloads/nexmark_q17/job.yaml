job: nexmark_q17
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    key: [Bid.Auction]
    window: {tumbling: 1d, early: 2s}
    type: Row
    select:
      Day: window.Start.Format(time.DateOnly)
      Bids: count()
      LowBids: countIf(Bid.Low())
      MidBids: countIf(Bid.Mid())
      TopBids: countIf(Bid.Top())
      Lowest: min(Bid.Price)
      Highest: max(Bid.Price)
      Average: avg(Bid.Price)
      Total: sum(Bid.Price)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
