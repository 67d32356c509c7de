# The bids on one auction in 123.
events: 5000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, price: BIGINT}
