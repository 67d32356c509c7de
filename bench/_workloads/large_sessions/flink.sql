CREATE TABLE visits (
  userId STRING, page STRING, referrer STRING, amount DOUBLE, eventTime BIGINT,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(visits));

CREATE TABLE sessions (
  userId STRING, visits BIGINT, amount DOUBLE, page STRING, referrer STRING, windowStart BIGINT, windowEnd BIGINT
) WITH ($output);

INSERT INTO sessions
SELECT userId, COUNT(*), SUM(amount), MAX(page), MAX(referrer), MILLIS(window_start), MILLIS(window_end)
FROM TABLE(SESSION(TABLE visits PARTITION BY userId, DESCRIPTOR(rowtime), INTERVAL '30' MINUTE))
GROUP BY userId, window_start, window_end;
