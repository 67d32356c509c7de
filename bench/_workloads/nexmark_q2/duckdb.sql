COPY (
  SELECT auction, price FROM bids WHERE auction % 123 = 0
) TO 'out/rows.jsonl' (FORMAT json);
