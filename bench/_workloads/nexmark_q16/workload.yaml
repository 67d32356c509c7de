# Each day's bids, bidders and auctions for each channel, in all and by band of price.
events: 1000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {channel: VARCHAR, day: VARCHAR, minute: VARCHAR, bids: BIGINT, lowBids: BIGINT, midBids: BIGINT, topBids: BIGINT,
  bidders: BIGINT, lowBidders: BIGINT, midBidders: BIGINT, topBidders: BIGINT, auctions: BIGINT, lowAuctions: BIGINT,
  midAuctions: BIGINT, topAuctions: BIGINT}
# A key's last row has the most bids.
compare: >
  FROM output QUALIFY row_number() OVER (PARTITION BY channel, day ORDER BY bids DESC) = 1
