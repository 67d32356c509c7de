CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {userId: 'VARCHAR', eventTime: 'BIGINT', isTest: 'BOOLEAN'});

COPY (
  SELECT eventTime - eventTime % 600000 + 600000 AS windowEnd, count(DISTINCT userId) AS users
  FROM orders WHERE NOT isTest GROUP BY windowEnd
) TO 'out/rows.jsonl' (FORMAT json);
