# Every bid, in a folder for each minute.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
filesonly: true
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, dateTime: BIGINT, extra: VARCHAR}
