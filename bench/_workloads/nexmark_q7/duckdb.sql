COPY (
  SELECT auction, bidder, price, dateTime, extra FROM bids QUALIFY price = max(price) OVER (PARTITION BY dateTime // 10000)
) TO 'out/rows.jsonl' (FORMAT json);
