job: nexmark_q21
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
      ChannelID: channelID(Bid)
    having: ChannelID != ""
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
