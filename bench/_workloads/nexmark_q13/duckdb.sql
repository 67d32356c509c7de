COPY (
  SELECT auction, bidder, price, dateTime, value
  FROM bids JOIN read_json('in/side-*.jsonl') side ON side.key = auction % 10000
) TO 'out/rows.jsonl' (FORMAT json);
