CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, `dateTime` BIGINT, extra STRING)
WITH ($output);

INSERT INTO output /*+ OPTIONS('format' = 'versions') */
SELECT auction, bidder, price, channel, url, `dateTime`, extra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY rowtime DESC) AS place FROM bids) WHERE place = 1;
