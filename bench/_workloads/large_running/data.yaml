generator: records
seed: 11
rate: 500
disorder: 5s
sources:
  - name: visits
    files: 4
    fields:
      - {name: userId, kind: int, min: 1, max: 1300000, uuid: true}
      - {name: page, kind: text, prefix: "https://shop.example/", min: 60, max: 140}
      - {name: referrer, kind: text, prefix: "https://search.example/", min: 60, max: 140}
      - {name: amount, kind: cents, min: 100, max: 50000}
      - {name: eventTime, kind: time}
