COPY (
  SELECT id, name, p.dateTime // 10000 * 10000 AS windowStart
  FROM persons p SEMI JOIN auctions a ON a.seller = p.id AND a.dateTime // 10000 = p.dateTime // 10000
) TO 'out/rows.jsonl' (FORMAT json);
