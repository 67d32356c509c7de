job: nexmark_q5
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  counts:
    from: events
    where: Bid != nil
    key: [Bid.Auction]
    window: {sliding: 10s, every: 2s}
    type: Row
    select: {WindowEnd: window.End.UnixMilli(), Bids: count()}
  # A top of 1 would drop the auctions that tie for first place.
  peaks:
    from: counts
    window: {tumbling: 2s}
    type: Peak
    select: {WindowEnd: window.End.UnixMilli(), Bids: max(Bids)}
  result:
    from: counts
    join: {with: peaks, on: {WindowEnd: WindowEnd, Bids: Bids}, between: [0s, 0s]}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
