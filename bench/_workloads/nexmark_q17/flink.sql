SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '2s';
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE output (auction BIGINT, `day` STRING, bids BIGINT, lowBids BIGINT, midBids BIGINT, topBids BIGINT, lowest BIGINT,
  highest BIGINT, average DOUBLE, total BIGINT)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT auction, DATE_FORMAT(rowtime, 'yyyy-MM-dd'),
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS topBids,
  MIN(price), MAX(price), AVG(CAST(price AS DOUBLE)), SUM(price)
FROM bids GROUP BY auction, DATE_FORMAT(rowtime, 'yyyy-MM-dd');
