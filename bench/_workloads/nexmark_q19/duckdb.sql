COPY (
  SELECT *, row_number() OVER (PARTITION BY auction ORDER BY price DESC, dateTime) AS place FROM bids QUALIFY place <= 10
) TO 'out/rows.jsonl' (FORMAT json);
