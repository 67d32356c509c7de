COPY (
  SELECT a.*, bidder, price, b.dateTime AS bidTime, b.extra AS bidExtra
  FROM auctions a JOIN bids b ON b.auction = a.id AND b.dateTime BETWEEN a.dateTime AND a.expires
  QUALIFY row_number() OVER (PARTITION BY id ORDER BY price DESC, b.dateTime) = 1
) TO 'out/rows.jsonl' (FORMAT json);
