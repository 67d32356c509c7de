generator: records
seed: 13
rate: 250
disorder: 5s
sources:
  - name: views
    files: 2
    fields:
      - {name: viewId, kind: serial, uuid: true}
      - {name: page, kind: text, prefix: "https://news.example/", min: 220, max: 340}
      - {name: eventTime, kind: time}
  - name: clicks
    files: 2
    fields:
      # A view of the 40 minutes before or after.
      - {name: viewId, kind: serial, min: -600000, max: 600000, uuid: true}
      - {name: target, kind: text, prefix: "https://shop.example/", min: 220, max: 340}
      - {name: eventTime, kind: time}
