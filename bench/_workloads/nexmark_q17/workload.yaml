# Each day's bids and prices for each auction.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, day: VARCHAR, bids: BIGINT, lowBids: BIGINT, midBids: BIGINT, topBids: BIGINT, lowest: BIGINT,
  highest: BIGINT, average: DOUBLE, total: BIGINT}
# A key's last row has the most bids.
compare: >
  FROM output QUALIFY row_number() OVER (PARTITION BY auction, day ORDER BY bids DESC) = 1
