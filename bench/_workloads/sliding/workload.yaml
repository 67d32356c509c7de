# Each category's last hour, once a minute, so that an order counts in 60 windows.
events: 20000000
data: ../order_stats/data.yaml
datastream: OrderJobs.sliding
output: {name: VARCHAR, windowStart: BIGINT, windowEnd: BIGINT, orders: BIGINT, amount: DOUBLE}
