# Sessions of 200,000 users, with a gap of 15 minutes. A user's orders come in all the files.
events: 4000000
datastream: OrderJobs.sessions
output: {name: VARCHAR, windowStart: BIGINT, windowEnd: BIGINT, orders: BIGINT, amount: DOUBLE}
