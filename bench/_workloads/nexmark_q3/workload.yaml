# Auctions in one category whose sellers live in three states.
events: 5000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {name: VARCHAR, city: VARCHAR, state: VARCHAR, auction: BIGINT}
