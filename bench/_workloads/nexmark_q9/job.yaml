job: nexmark_q9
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
    type: Offer
    select: {Auction: auctions.Auction, Bid: bids.Bid}
    having: Bid.DateTime <= Auction.Expires
  wins:
    from: offers
    key: [Auction.ID]
    window: {session: 4s}
    type: Win
    select:
      Lot: first(Auction)
      Bid: maxBy(Bid, Bid.Price*4000 - (Bid.DateTime - Auction.DateTime))
  result:
    from: wins
    type: Row
    select:
      ID: Lot.ID
      ItemName: Lot.ItemName
      Description: Lot.Description
      InitialBid: Lot.InitialBid
      Reserve: Lot.Reserve
      DateTime: Lot.DateTime
      Expires: Lot.Expires
      Seller: Lot.Seller
      Category: Lot.Category
      Extra: Lot.Extra
      Bidder: Bid.Bidder
      Price: Bid.Price
      BidTime: Bid.DateTime
      BidExtra: Bid.Extra
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
