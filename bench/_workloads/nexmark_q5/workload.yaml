# The auctions with the most bids in the last 10 seconds, every 2 seconds.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {windowEnd: BIGINT, auction: BIGINT, bids: BIGINT}
