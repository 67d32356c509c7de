COPY (
  SELECT auction, strftime(epoch_ms(dateTime), '%Y-%m-%d') AS day,
    count(*) AS bids,
    count(*) FILTER (WHERE price < 10000) AS lowBids,
    count(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBids,
    count(*) FILTER (WHERE price >= 1000000) AS topBids,
    min(price) AS lowest, max(price) AS highest, avg(price) AS average, sum(price)::BIGINT AS total
  FROM bids GROUP BY auction, day
) TO 'out/rows.jsonl' (FORMAT json);
