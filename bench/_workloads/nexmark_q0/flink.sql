CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` BIGINT, extra STRING)
WITH ($output);

INSERT INTO output
SELECT auction, bidder, price, `dateTime`, extra FROM bids;
