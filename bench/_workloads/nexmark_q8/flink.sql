CREATE TABLE output (id BIGINT, name STRING, windowStart BIGINT)
WITH ($output);

INSERT INTO output
SELECT p.id, p.name, MILLIS(p.window_start) FROM (
  SELECT id, name, window_start, window_end
  FROM TABLE(TUMBLE(TABLE persons, DESCRIPTOR(rowtime), INTERVAL '10' SECOND)) GROUP BY id, name, window_start, window_end
) p JOIN (
  SELECT seller, window_start, window_end
  FROM TABLE(TUMBLE(TABLE auctions, DESCRIPTOR(rowtime), INTERVAL '10' SECOND)) GROUP BY seller, window_start, window_end
) a ON a.seller = p.id AND a.window_start = p.window_start AND a.window_end = p.window_end;
