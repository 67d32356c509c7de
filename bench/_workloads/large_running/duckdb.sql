CREATE VIEW visits AS FROM read_json('in/visits-*.jsonl', format = 'newline_delimited',
  columns = {userId: 'VARCHAR', page: 'VARCHAR', referrer: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT'});

COPY (
  SELECT userId, count(*) OVER so_far AS visits, sum(amount) OVER so_far AS amount,
    max(page) OVER so_far AS page, max(referrer) OVER so_far AS referrer
  FROM visits WINDOW so_far AS (PARTITION BY userId ORDER BY eventTime ROWS UNBOUNDED PRECEDING)
) TO 'out/rows.jsonl' (FORMAT json);
