# Bids in a range of converted prices, with the time of day and a count of one letter.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {auction: BIGINT, bidder: BIGINT, price: "DECIMAL(23, 3)", timeOfDay: VARCHAR, dateTime: BIGINT, extra: VARCHAR,
  letters: BIGINT}
