# Sessions with a gap of 30 minutes, of which very many are open at once.
events: 2500000
memory: 32MiB
datastream: LargeJobs.sessions
output: {userId: VARCHAR, visits: BIGINT, amount: DOUBLE, page: VARCHAR, referrer: VARCHAR, windowStart: BIGINT, windowEnd: BIGINT}
