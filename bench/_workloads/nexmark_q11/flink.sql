CREATE VIEW times AS SELECT bidder, rowtime FROM bids;

CREATE TABLE output (bidder BIGINT, bids BIGINT, windowStart BIGINT, windowEnd BIGINT)
WITH ($output);

INSERT INTO output
SELECT bidder, COUNT(*), MILLIS(window_start), MILLIS(window_end)
FROM TABLE(SESSION(TABLE times PARTITION BY bidder, DESCRIPTOR(rowtime), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end;
