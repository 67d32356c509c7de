# The highest bids of each 10 seconds.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, dateTime: BIGINT, extra: VARCHAR}
