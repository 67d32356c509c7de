COPY (
  SELECT bidder, count(*) AS bids, 0 AS windowStart FROM bids GROUP BY bidder
) TO 'out/rows.jsonl' (FORMAT json);
