job: many_keys
watermark: {bound: 10s}
sources:
  orders: {type: Order, file: {path: "in/orders-*.jsonl"}, time: EventTime}
streams:
  result:
    from: orders
    where: "!IsTest"
    key: [UserID]
    window: {tumbling: 10m}
    type: Total
    select:
      Name: UserID
      WindowStart: window.Start.UnixMilli()
      WindowEnd: window.End.UnixMilli()
      Orders: count()
      Amount: sum(Amount)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
