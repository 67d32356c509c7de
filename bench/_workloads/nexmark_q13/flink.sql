CREATE TEMPORARY FUNCTION SIDE_VALUE AS 'NexmarkFunctions$SideValue';

CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` BIGINT, `value` STRING)
WITH ($output);

INSERT INTO output
SELECT auction, bidder, price, `dateTime`, SIDE_VALUE(MOD(auction, 10000)) FROM bids;
