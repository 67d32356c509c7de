CREATE TABLE orders (
  orderId STRING, amount DOUBLE, eventTime BIGINT,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(orders));

CREATE TABLE payments (
  orderId STRING, `method` STRING, eventTime BIGINT,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(payments));

CREATE TABLE paid (orderId STRING, `method` STRING, amount DOUBLE, delayMs BIGINT) WITH ($output);

INSERT INTO paid
SELECT o.orderId, p.`method`, o.amount, p.eventTime - o.eventTime
FROM orders o JOIN payments p ON o.orderId = p.orderId
  AND p.rowtime BETWEEN o.rowtime AND o.rowtime + INTERVAL '15' MINUTE;
