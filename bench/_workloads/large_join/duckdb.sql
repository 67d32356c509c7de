CREATE VIEW views AS FROM read_json('in/views-*.jsonl', format = 'newline_delimited',
  columns = {viewId: 'VARCHAR', page: 'VARCHAR', eventTime: 'BIGINT'});

CREATE VIEW clicks AS FROM read_json('in/clicks-*.jsonl', format = 'newline_delimited',
  columns = {viewId: 'VARCHAR', target: 'VARCHAR', eventTime: 'BIGINT'});

COPY (
  SELECT viewId, page, target, clicks.eventTime - views.eventTime AS delayMs
  FROM views JOIN clicks USING (viewId) WHERE abs(delayMs) <= 1800000
) TO 'out/rows.jsonl' (FORMAT json);
