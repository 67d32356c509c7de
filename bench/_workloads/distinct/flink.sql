CREATE TABLE orders (
  userId STRING, eventTime BIGINT, isTest BOOLEAN,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(orders));

CREATE VIEW sales AS SELECT * FROM orders WHERE NOT isTest;

CREATE TABLE buyers (windowEnd BIGINT, users BIGINT) WITH ($output);

INSERT INTO buyers
SELECT MILLIS(window_end), COUNT(DISTINCT userId)
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(rowtime), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
