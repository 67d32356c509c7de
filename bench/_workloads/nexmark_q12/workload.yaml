# Each bidder's bids in every 10 seconds by the clock.
events: 3000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {bidder: BIGINT, bids: BIGINT, windowStart: BIGINT}
# Wherever the clock cuts the windows, a bidder's counts have the same sum.
compare: >
  SELECT bidder, sum(bids) AS bids, 0 AS windowStart
  FROM (SELECT bidder, max(bids) AS bids FROM output GROUP BY bidder, windowStart) GROUP BY bidder
