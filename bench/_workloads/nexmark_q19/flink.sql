CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, `dateTime` BIGINT, extra STRING,
  place BIGINT)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT auction, bidder, price, channel, url, `dateTime`, extra, place
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, `dateTime`) AS place FROM bids) WHERE place <= 10;
