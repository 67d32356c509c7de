# Each auction with its winning bid: the highest, and of equals the earliest.
events: 1000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {id: BIGINT, itemName: VARCHAR, description: VARCHAR, initialBid: BIGINT, reserve: BIGINT, dateTime: BIGINT,
  expires: BIGINT, seller: BIGINT, category: BIGINT, extra: VARCHAR, bidder: BIGINT, price: BIGINT, bidTime: BIGINT,
  bidExtra: VARCHAR}
# An auction's last row has its best bid.
compare: >
  FROM output QUALIFY row_number() OVER (PARTITION BY id ORDER BY price DESC, bidTime) = 1
