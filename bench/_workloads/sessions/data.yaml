generator: records
seed: 2
rate: 500
disorder: 5s
sources:
  - name: orders
    files: 4
    fields:
      - {name: orderId, kind: serial, prefix: o-}
      - {name: userId, kind: int, min: 1, max: 200000, prefix: u}
      - name: category
        kind: choice
        of: [art, audio, bakery, bikes, cameras, camping, clothing, computers, crafts, drinks,
          films, flowers, hardware, jewellery, lighting, luggage, outdoors, pharmacy, stationery, watches]
      - {name: amount, kind: cents, min: 100, max: 50000}
      - {name: eventTime, kind: time}
      - {name: isTest, kind: bool, skew: 12}
