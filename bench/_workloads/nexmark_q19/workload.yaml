# The ten highest bids on each auction, written again whenever their places change.
events: 1000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, channel: VARCHAR, url: VARCHAR, dateTime: BIGINT, extra: VARCHAR,
  place: BIGINT}
# A place only ever goes to a better bid, so its last row has the best.
compare: >
  FROM output QUALIFY row_number() OVER (PARTITION BY auction, place ORDER BY price DESC, dateTime) = 1
