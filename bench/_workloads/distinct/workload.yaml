# How many of a million users bought in each 10 minutes, exactly. There is no key to share the work by.
events: 20000000
data: ../order_stats/data.yaml
datastream: OrderJobs.distinct
output: {windowEnd: BIGINT, users: BIGINT}
