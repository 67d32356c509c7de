# Views with their clicks of 30 minutes either way, so that both sides are held.
events: 2500000
memory: 32MiB
datastream: LargeJobs.join
output: {viewId: VARCHAR, page: VARCHAR, target: VARCHAR, delayMs: BIGINT}
