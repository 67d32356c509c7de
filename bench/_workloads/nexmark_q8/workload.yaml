# Persons who opened an auction in the 10 seconds in which they signed up.
events: 5000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {id: BIGINT, name: VARCHAR, windowStart: BIGINT}
