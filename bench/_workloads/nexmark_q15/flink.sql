SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '2s';
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE output (`day` STRING, bids BIGINT, lowBids BIGINT, midBids BIGINT, topBids BIGINT, bidders BIGINT, lowBidders BIGINT,
  midBidders BIGINT, topBidders BIGINT, auctions BIGINT, lowAuctions BIGINT, midAuctions BIGINT, topAuctions BIGINT)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT DATE_FORMAT(rowtime, 'yyyy-MM-dd'),
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS topBids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS topBidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS topAuctions
FROM bids GROUP BY DATE_FORMAT(rowtime, 'yyyy-MM-dd');
