COPY (
  SELECT seller, id AS auction, avg(max(price)) OVER (PARTITION BY seller ORDER BY max(b.dateTime) ROWS 9 PRECEDING) AS average
  FROM auctions a JOIN bids b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
  GROUP BY id, seller
) TO 'out/rows.jsonl' (FORMAT json);
