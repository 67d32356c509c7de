COPY (
  SELECT auction, bidder, price, dateTime, extra FROM bids
) TO 'out/rows.jsonl' (FORMAT json);
