# Every bid, passed through.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, dateTime: BIGINT, extra: VARCHAR}
