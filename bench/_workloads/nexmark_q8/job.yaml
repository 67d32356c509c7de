job: nexmark_q8
watermark: {bound: 4s}
sources:
  events: {type: nexmark.Event, file: {path: "in/events-*.jsonl"}, time: event.Time()}
streams:
  newcomers:
    from: events
    where: Person != nil
    key: [Person.ID, Person.Name]
    window: {tumbling: 10s}
    type: Row
    select: {WindowStart: window.Start.UnixMilli()}
  sellers:
    from: events
    where: Auction != nil
    key: [Auction.Seller]
    window: {tumbling: 10s}
    type: Seller
  result:
    from: newcomers
    join: {with: sellers, on: {ID: Seller}, between: [0s, 0s]}
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
