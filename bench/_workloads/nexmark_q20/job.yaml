job: nexmark_q20
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  auctions: {from: events, where: Auction != nil && Auction.Category == 10}
  result:
    from: events
    where: Bid != nil
    join: {with: auctions, on: {Bid.Auction: Auction.ID}}
    ttl: forever
    type: Row
    select:
      ID: auctions.Auction.ID
      ItemName: auctions.Auction.ItemName
      Description: auctions.Auction.Description
      InitialBid: auctions.Auction.InitialBid
      Reserve: auctions.Auction.Reserve
      DateTime: auctions.Auction.DateTime
      Expires: auctions.Auction.Expires
      Seller: auctions.Auction.Seller
      Category: auctions.Auction.Category
      Extra: auctions.Auction.Extra
      Bidder: Bid.Bidder
      Price: Bid.Price
      Channel: Bid.Channel
      URL: Bid.URL
      BidTime: Bid.DateTime
      BidExtra: Bid.Extra
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
