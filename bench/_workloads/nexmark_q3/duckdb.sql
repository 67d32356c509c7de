COPY (
  SELECT p.name, p.city, p.state, a.id AS auction FROM auctions a JOIN persons p ON p.id = a.seller
  WHERE a.category = 10 AND p.state IN ('CA', 'ID', 'OR')
) TO 'out/rows.jsonl' (FORMAT json);
