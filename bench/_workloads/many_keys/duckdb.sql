CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {userId: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT', isTest: 'BOOLEAN'});

COPY (
  SELECT userId AS name, eventTime - eventTime % 600000 AS windowStart, windowStart + 600000 AS windowEnd,
    count(*) AS orders, sum(amount) AS amount
  FROM orders WHERE NOT isTest GROUP BY name, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
