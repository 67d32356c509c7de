CREATE TABLE output (id BIGINT, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT, `dateTime` BIGINT,
  expires BIGINT, seller BIGINT, category BIGINT, extra STRING, bidder BIGINT, price BIGINT, bidTime BIGINT, bidExtra STRING)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra, bidder, price, bidTime, bidExtra
FROM (
  SELECT a.*, b.bidder, b.price, b.`dateTime` AS bidTime, b.extra AS bidExtra,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`) AS place
  FROM auctions a JOIN bids b ON b.auction = a.id AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires
) WHERE place = 1;
