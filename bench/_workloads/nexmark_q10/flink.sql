CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` BIGINT, extra STRING, `day` STRING, `minute` STRING)
PARTITIONED BY (`day`, `minute`) WITH ($output);

INSERT INTO output
SELECT auction, bidder, price, `dateTime`, extra, DATE_FORMAT(rowtime, 'yyyy-MM-dd'), DATE_FORMAT(rowtime, 'HHmm') FROM bids;
