# Sales of a million users in each 10 minutes. The state outgrows the CPU's caches, and the output is large.
events: 20000000
data: ../order_stats/data.yaml
datastream: OrderJobs.manyKeys
output: {name: VARCHAR, windowStart: BIGINT, windowEnd: BIGINT, orders: BIGINT, amount: DOUBLE}
