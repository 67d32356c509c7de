COPY (
  WITH marked AS (
    SELECT bidder, dateTime, CASE WHEN dateTime - lag(dateTime) OVER by_bidder <= 10000 THEN NULL ELSE dateTime END AS opened
    FROM bids WINDOW by_bidder AS (PARTITION BY bidder ORDER BY dateTime)),
  placed AS (SELECT *, max(opened) OVER (PARTITION BY bidder ORDER BY dateTime) AS windowStart FROM marked)
  SELECT bidder, count(*) AS bids, windowStart, max(dateTime) + 10000 AS windowEnd FROM placed GROUP BY bidder, windowStart
) TO 'out/rows.jsonl' (FORMAT json);
