CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` BIGINT, extra STRING)
WITH ($output);

INSERT INTO output
SELECT b.auction, b.bidder, b.price, b.`dateTime`, b.extra FROM bids b JOIN (
  SELECT MILLIS(window_start) AS windowStart, MAX(price) AS price
  FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(rowtime), INTERVAL '10' SECOND)) GROUP BY window_start, window_end
) p ON p.price = b.price AND b.`dateTime` >= p.windowStart AND b.`dateTime` < p.windowStart + 10000;
