job: nexmark_q4
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  auctions: {from: events, where: Auction != nil}
  bids: {from: events, where: Bid != nil}
  # No auction lasts 4 s, so its bids are all in that range and in one session.
  offers:
    from: auctions
    join: {with: bids, on: {Auction.ID: Bid.Auction}, between: [0s, 4s]}
    type: nexmark.Offer
    select:
      Auction: auctions.Auction.ID
      Seller: auctions.Auction.Seller
      Category: auctions.Auction.Category
      Price: bids.Bid.Price
      InTime: bids.Bid.DateTime <= auctions.Auction.Expires
    having: InTime
  sales:
    from: offers
    key: [Auction, Category]
    window: {session: 4s}
    type: Sale
    select: {Price: max(Price)}
  result:
    from: sales
    key: [Category]
    ttl: forever
    type: Row
    select: {Sales: count(), Average: avg(Price)}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
