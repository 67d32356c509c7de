CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {userId: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT', isTest: 'BOOLEAN'});

COPY (
  WITH marked AS (
    SELECT *, CASE WHEN eventTime - lag(eventTime) OVER by_user <= 900000 THEN NULL ELSE eventTime END AS opened
    FROM orders WHERE NOT isTest WINDOW by_user AS (PARTITION BY userId ORDER BY eventTime)),
  placed AS (SELECT *, max(opened) OVER (PARTITION BY userId ORDER BY eventTime) AS windowStart FROM marked)
  SELECT userId AS name, windowStart, max(eventTime) + 900000 AS windowEnd, count(*) AS orders, sum(amount) AS amount
  FROM placed GROUP BY userId, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
