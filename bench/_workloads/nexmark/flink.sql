CREATE TABLE events (
  person ROW<id BIGINT, name STRING, emailAddress STRING, creditCard STRING, city STRING, state STRING, `dateTime` BIGINT, extra STRING>,
  auction ROW<id BIGINT, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT, `dateTime` BIGINT, expires BIGINT,
    seller BIGINT, category BIGINT, extra STRING>,
  bid ROW<auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, `dateTime` BIGINT, extra STRING>,
  rowtime AS TO_TIMESTAMP_LTZ(COALESCE(bid.`dateTime`, auction.`dateTime`, person.`dateTime`), 3),
  WATERMARK FOR rowtime AS rowtime - INTERVAL '4' SECOND
) WITH ($input(events));

CREATE VIEW persons AS SELECT e.person.*, rowtime FROM events e WHERE e.person.id IS NOT NULL;
CREATE VIEW auctions AS SELECT e.auction.*, rowtime FROM events e WHERE e.auction.id IS NOT NULL;
CREATE VIEW bids AS SELECT e.bid.*, rowtime FROM events e WHERE e.bid.auction IS NOT NULL;
