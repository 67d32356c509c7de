CREATE VIEW visits AS FROM read_json('in/visits-*.jsonl', format = 'newline_delimited',
  columns = {userId: 'VARCHAR', page: 'VARCHAR', referrer: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT'});

COPY (
  WITH marked AS (
    SELECT *, CASE WHEN eventTime - lag(eventTime) OVER by_user <= 1800000 THEN NULL ELSE eventTime END AS opened
    FROM visits WINDOW by_user AS (PARTITION BY userId ORDER BY eventTime)),
  placed AS (SELECT *, max(opened) OVER (PARTITION BY userId ORDER BY eventTime) AS windowStart FROM marked)
  SELECT userId, count(*) AS visits, sum(amount) AS amount, max(page) AS page, max(referrer) AS referrer,
    windowStart, max(eventTime) + 1800000 AS windowEnd
  FROM placed GROUP BY userId, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
