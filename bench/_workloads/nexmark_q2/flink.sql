CREATE TABLE output (auction BIGINT, price BIGINT)
WITH ($output);

INSERT INTO output
SELECT auction, price FROM bids WHERE MOD(auction, 123) = 0;
