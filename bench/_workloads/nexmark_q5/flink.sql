CREATE VIEW counts AS
SELECT MILLIS(window_end) AS windowEnd, window_time AS rowtime, auction, COUNT(*) AS bids
FROM TABLE(HOP(TABLE bids, DESCRIPTOR(rowtime), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
GROUP BY auction, window_start, window_end, window_time;

CREATE TABLE output (windowEnd BIGINT, auction BIGINT, bids BIGINT)
WITH ($output);

INSERT INTO output
SELECT c.windowEnd, c.auction, c.bids FROM counts c JOIN (
  SELECT MILLIS(window_end) AS windowEnd, MAX(bids) AS bids
  FROM TABLE(TUMBLE(TABLE counts, DESCRIPTOR(rowtime), INTERVAL '2' SECOND)) GROUP BY window_start, window_end
) p ON p.windowEnd = c.windowEnd AND p.bids = c.bids;
