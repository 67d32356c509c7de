COPY (
  SELECT (dateTime // 2000 + step) * 2000 AS windowEnd, auction, count(*) AS bids FROM bids, range(1, 6) steps(step)
  GROUP BY windowEnd, auction QUALIFY count(*) = max(count(*)) OVER (PARTITION BY windowEnd)
) TO 'out/rows.jsonl' (FORMAT json);
