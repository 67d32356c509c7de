CREATE TABLE output (auction BIGINT, bidder BIGINT, price DECIMAL(23, 3), `dateTime` BIGINT, extra STRING)
WITH ($output);

INSERT INTO output
SELECT auction, bidder, price * 0.908, `dateTime`, extra FROM bids;
