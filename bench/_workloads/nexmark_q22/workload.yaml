# Bids with the three folders in their URL.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, channel: VARCHAR, dir1: VARCHAR, dir2: VARCHAR, dir3: VARCHAR}
