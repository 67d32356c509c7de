COPY (
  SELECT category, count(*) AS sales, avg(price) AS average FROM (
    SELECT category, max(price) AS price
    FROM auctions a JOIN bids b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
    GROUP BY id, category
  ) GROUP BY category
) TO 'out/rows.jsonl' (FORMAT json);
