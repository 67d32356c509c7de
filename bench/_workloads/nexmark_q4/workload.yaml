# The mean winning bid in each category.
events: 1000000
data: ../nexmark/data.yaml
shared: ../nexmark
output: {category: BIGINT, sales: BIGINT, average: DOUBLE}
# A category's last row has the most sales and, of those, the highest mean.
compare: >
  SELECT category, max(sales) AS sales, arg_max(average, (sales, average)) AS average FROM output GROUP BY category
