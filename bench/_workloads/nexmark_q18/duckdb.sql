COPY (
  SELECT DISTINCT ON (bidder, auction) * FROM bids ORDER BY dateTime DESC
) TO 'out/rows.jsonl' (FORMAT json);
