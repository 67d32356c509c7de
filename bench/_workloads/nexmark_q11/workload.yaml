# The bids in each of a bidder's sessions, with a gap of 10 seconds.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {bidder: BIGINT, bids: BIGINT, windowStart: BIGINT, windowEnd: BIGINT}
