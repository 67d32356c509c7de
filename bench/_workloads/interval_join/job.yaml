job: interval_join
watermark: {bound: 10s}
sources:
  orders: {type: Order, file: {path: "in/orders-*.jsonl"}, time: EventTime}
  payments: {type: Payment, file: {path: "in/payments-*.jsonl"}, time: EventTime}
streams:
  result:
    from: orders
    join: {with: payments, on: {OrderID: OrderID}, between: [0s, 15m]}
    type: Paid
    select:
      DelayMs: payments.EventTime - orders.EventTime
sinks:
  out: {from: result, file: {path: out/rows.jsonl}}
