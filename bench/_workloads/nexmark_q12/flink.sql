SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '10s';
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE output (bidder BIGINT, bids BIGINT, windowStart BIGINT)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT bidder, COUNT(*), windowStart
FROM (SELECT bidder, UNIX_TIMESTAMP() / 10 * 10000 AS windowStart FROM bids) GROUP BY bidder, windowStart;
