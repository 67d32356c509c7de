job: nexmark_q15
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil
    window: {tumbling: 1d, early: 2s}
    type: Row
    select:
      Day: window.Start.Format(time.DateOnly)
      Bids: count()
      LowBids: countIf(Bid.Low())
      MidBids: countIf(Bid.Mid())
      TopBids: countIf(Bid.Top())
      Bidders: countDistinct(Bid.Bidder)
      LowBidders: countDistinctIf(Bid.Bidder, Bid.Low())
      MidBidders: countDistinctIf(Bid.Bidder, Bid.Mid())
      TopBidders: countDistinctIf(Bid.Bidder, Bid.Top())
      Auctions: countDistinct(Bid.Auction)
      LowAuctions: countDistinctIf(Bid.Auction, Bid.Low())
      MidAuctions: countDistinctIf(Bid.Auction, Bid.Mid())
      TopAuctions: countDistinctIf(Bid.Auction, Bid.Top())
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
