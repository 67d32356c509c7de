SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '2s';
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE output (category BIGINT, sales BIGINT, average DOUBLE)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT category, COUNT(*), AVG(CAST(price AS DOUBLE)) FROM (
  SELECT a.category, MAX(b.price) AS price
  FROM auctions a JOIN bids b ON b.auction = a.id AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
  GROUP BY a.id, a.category
) GROUP BY category;
