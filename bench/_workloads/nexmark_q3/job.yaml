job: nexmark_q3
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  sellers:
    from: events
    where: Person != nil && (Person.State == "CA" || Person.State == "ID" || Person.State == "OR")
    type: Seller
    select: {ID: Person.ID, Name: Person.Name, City: Person.City, State: Person.State}
  lots:
    from: events
    where: Auction != nil && Auction.Category == 10
    type: Lot
    select: {Auction: Auction.ID, Seller: Auction.Seller}
  result:
    from: lots
    join: {with: sellers, on: {Seller: ID}}
    ttl: forever
    type: Row
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
