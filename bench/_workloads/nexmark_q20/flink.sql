CREATE TABLE output (id BIGINT, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT, `dateTime` BIGINT,
  expires BIGINT, seller BIGINT, category BIGINT, extra STRING, bidder BIGINT, price BIGINT, channel STRING, url STRING,
  bidTime BIGINT, bidExtra STRING)
WITH ($output);

INSERT INTO output
SELECT a.id, a.itemName, a.description, a.initialBid, a.reserve, a.`dateTime`, a.expires, a.seller, a.category, a.extra,
  b.bidder, b.price, b.channel, b.url, b.`dateTime` AS bidTime, b.extra AS bidExtra
FROM bids b JOIN auctions a ON a.id = b.auction WHERE a.category = 10;
