# The mean price of each seller's last ten sales, after each sale.
events: 1000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {seller: BIGINT, auction: BIGINT, average: DOUBLE}
