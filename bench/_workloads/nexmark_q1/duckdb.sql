COPY (
  SELECT auction, bidder, price * 0.908 AS price, dateTime, extra FROM bids
) TO 'out/rows.jsonl' (FORMAT json);
