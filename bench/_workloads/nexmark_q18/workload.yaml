# Each bidder's last bid on each auction.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, channel: VARCHAR, url: VARCHAR, dateTime: BIGINT, extra: VARCHAR}
# A key's last row has the latest time.
compare: >
  FROM output QUALIFY row_number() OVER (PARTITION BY bidder, auction ORDER BY dateTime DESC) = 1
