CREATE TEMPORARY FUNCTION OCCURRENCES AS 'NexmarkFunctions$Occurrences';

CREATE TABLE output (auction BIGINT, bidder BIGINT, price DECIMAL(23, 3), timeOfDay STRING, `dateTime` BIGINT, extra STRING,
  letters BIGINT)
WITH ($output);

INSERT INTO output
SELECT auction, bidder, price * 0.908,
  CASE WHEN HOUR(rowtime) BETWEEN 8 AND 18 THEN 'dayTime' WHEN HOUR(rowtime) IN (7, 19) THEN 'otherTime' ELSE 'nightTime' END,
  `dateTime`, extra, OCCURRENCES(extra, 'c')
FROM bids WHERE price * 0.908 > 1000000 AND price * 0.908 < 50000000;
