CREATE TABLE orders (
  category STRING, amount DOUBLE, eventTime BIGINT, isTest BOOLEAN,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(orders));

CREATE VIEW sales AS SELECT * FROM orders WHERE NOT isTest;

CREATE TABLE totals (name STRING, windowStart BIGINT, windowEnd BIGINT, orders BIGINT, amount DOUBLE) WITH ($output);

INSERT INTO totals
SELECT category, MILLIS(window_start), MILLIS(window_end), COUNT(*), SUM(amount)
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(rowtime), INTERVAL '1' MINUTE))
GROUP BY category, window_start, window_end;
