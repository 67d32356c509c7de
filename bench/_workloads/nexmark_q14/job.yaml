job: nexmark_q14
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  result:
    from: events
    where: Bid != nil && Bid.Price*908 > 1e9 && Bid.Price*908 < 50e9
    type: Row
    select:
      Auction: Bid.Auction
      Bidder: Bid.Bidder
      Price: Bid.Price * 908 # in thousandths
      TimeOfDay: timeOfDay(rowtime.Hour())
      DateTime: Bid.DateTime
      Extra: Bid.Extra
      Letters: int64(strings.Count(Bid.Extra, "c"))
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
