job: distinct
watermark: {bound: 10s}
sources:
  orders: {type: Order, file: {path: "in/orders-*.jsonl"}, time: EventTime}
streams:
  result:
    from: orders
    where: "!IsTest"
    window: {tumbling: 10m}
    type: Buyers
    select:
      WindowEnd: window.End.UnixMilli()
      Users: countDistinct(UserID)
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
