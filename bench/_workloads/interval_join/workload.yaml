# Each order with the payments that follow it within 15 minutes.
events: 4000000
datastream: OrderJobs.intervalJoin
output: {orderId: VARCHAR, method: VARCHAR, amount: DOUBLE, delayMs: BIGINT}
