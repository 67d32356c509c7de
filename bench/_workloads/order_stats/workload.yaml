# Sales of 20 categories in each minute. Nearly all of the work is decoding.
events: 20000000
datastream: OrderJobs.orderStats
output: {name: VARCHAR, windowStart: BIGINT, windowEnd: BIGINT, orders: BIGINT, amount: DOUBLE}
