# Bids with their channel's id, from its name or else from the URL.
events: 2000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: BIGINT, channel: VARCHAR, channelId: VARCHAR}
