# Every bid, with its price in another currency.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: "DECIMAL(23, 3)", dateTime: BIGINT, extra: VARCHAR}
