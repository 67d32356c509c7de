COPY (
  SELECT a.*, bidder, price, channel, url, b.dateTime AS bidTime, b.extra AS bidExtra
  FROM bids b JOIN auctions a ON a.id = b.auction WHERE category = 10
) TO 'out/rows.jsonl' (FORMAT json);
