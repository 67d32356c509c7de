# The bids in one category, each with its auction.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {id: BIGINT, itemName: VARCHAR, description: VARCHAR, initialBid: BIGINT, reserve: BIGINT, dateTime: BIGINT,
  expires: BIGINT, seller: BIGINT, category: BIGINT, extra: VARCHAR, bidder: BIGINT, price: BIGINT, channel: VARCHAR, url: VARCHAR,
  bidTime: BIGINT, bidExtra: VARCHAR}
