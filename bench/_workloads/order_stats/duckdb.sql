CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {category: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT', isTest: 'BOOLEAN'});

COPY (
  SELECT category AS name, eventTime - eventTime % 60000 AS windowStart, windowStart + 60000 AS windowEnd,
    count(*) AS orders, sum(amount) AS amount
  FROM orders WHERE NOT isTest GROUP BY name, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
