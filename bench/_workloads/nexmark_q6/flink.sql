CREATE VIEW offers AS
SELECT a.id, a.seller, b.price, b.rowtime FROM auctions a JOIN bids b
ON b.auction = a.id AND b.rowtime BETWEEN a.rowtime AND a.rowtime + INTERVAL '4' SECOND AND b.`dateTime` <= a.expires;

CREATE VIEW sales AS
SELECT id, MAX(seller) AS seller, MAX(price) AS price, window_time AS rowtime
FROM TABLE(SESSION(TABLE offers PARTITION BY id, DESCRIPTOR(rowtime), INTERVAL '4' SECOND))
GROUP BY id, window_start, window_end, window_time;

CREATE TABLE output (seller BIGINT, auction BIGINT, average DOUBLE)
WITH ($output);

INSERT INTO output
SELECT seller, id, AVG(CAST(price AS DOUBLE)) OVER (PARTITION BY seller ORDER BY rowtime ROWS 9 PRECEDING) FROM sales;
