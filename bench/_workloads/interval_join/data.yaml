generator: records
seed: 3
rate: 500
disorder: 5s
sources:
  - name: orders
    files: 2
    fields:
      - {name: orderId, kind: serial, prefix: o-}
      - {name: userId, kind: int, min: 1, max: 1000000, prefix: u}
      - name: category
        kind: choice
        of: [art, audio, bakery, bikes, cameras, camping, clothing, computers, crafts, drinks,
          films, flowers, hardware, jewellery, lighting, luggage, outdoors, pharmacy, stationery, watches]
      - {name: amount, kind: cents, min: 100, max: 50000}
      - {name: eventTime, kind: time}
      - {name: isTest, kind: bool, skew: 12}
  - name: payments
    files: 2
    fields:
      - {name: paymentId, kind: serial, prefix: p-}
      # An order of the last 20 minutes.
      - {name: orderId, kind: serial, max: 600000, skew: 1, prefix: o-}
      - {name: method, kind: choice, of: [card, invoice, paypal, cash], skew: 1}
      - {name: amount, kind: cents, min: 100, max: 50000}
      - {name: eventTime, kind: time}
