COPY (
  SELECT auction, bidder, price * 0.908 AS price, dateTime, extra, length(extra) - length(replace(extra, 'c', '')) AS letters,
    CASE WHEN h BETWEEN 8 AND 18 THEN 'dayTime' WHEN h IN (7, 19) THEN 'otherTime' ELSE 'nightTime' END AS timeOfDay
  FROM (SELECT *, hour(epoch_ms(dateTime)) AS h FROM bids) b WHERE b.price * 0.908 > 1000000 AND b.price * 0.908 < 50000000
) TO 'out/rows.jsonl' (FORMAT json);
