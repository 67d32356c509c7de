# Every bid, with a value from a table of 10,000 rows.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
filesonly: true
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, dateTime: BIGINT, value: VARCHAR}
