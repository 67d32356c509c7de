job: nexmark_q7
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  bids:
    from: events
    where: Bid != nil
    type: nexmark.BidRow
    select: {Auction: Bid.Auction, Bidder: Bid.Bidder, Price: Bid.Price, DateTime: Bid.DateTime, Extra: Bid.Extra}
  peaks:
    from: bids
    window: {tumbling: 10s}
    type: Peak
    select: {Price: max(Price)}
  # A window's row has the time of its last nanosecond, so this range is the window.
  result:
    from: bids
    join: {with: peaks, on: {Price: Price}, between: [0s, 10s]}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
