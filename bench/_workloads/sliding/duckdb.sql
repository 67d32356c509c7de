CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {category: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT', isTest: 'BOOLEAN'});

COPY (
  WITH panes AS (
    SELECT category, eventTime - eventTime % 60000 AS pane, count(*) AS pane_orders, sum(amount) AS pane_amount
    FROM orders WHERE NOT isTest GROUP BY category, pane)
  SELECT category AS name, pane - age AS windowStart, windowStart + 3600000 AS windowEnd,
    sum(pane_orders)::BIGINT AS orders, sum(pane_amount) AS amount
  FROM panes, range(0, 3600000, 60000) AS ages(age) GROUP BY name, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
