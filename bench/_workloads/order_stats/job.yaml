job: order_stats
watermark: {bound: 10s}
sources:
  orders: {type: Order, file: {path: "in/orders-*.jsonl"}, time: EventTime}
streams:
  result:
    from: orders
    where: "!IsTest"
    key: [Category]
    window: {tumbling: 1m}
    type: Total
    select:
      Name: Category
      WindowStart: window.Start.UnixMilli()
      WindowEnd: window.End.UnixMilli()
      Orders: count()
      Amount: sum(Amount)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
