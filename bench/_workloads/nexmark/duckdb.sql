CREATE VIEW events AS FROM read_json('in/events-*.jsonl', format = 'newline_delimited', columns = {
  person: 'STRUCT(id BIGINT, name VARCHAR, city VARCHAR, state VARCHAR, dateTime BIGINT)',
  auction: 'STRUCT(id BIGINT, itemName VARCHAR, description VARCHAR, initialBid BIGINT, reserve BIGINT, dateTime BIGINT, expires BIGINT,
    seller BIGINT, category BIGINT, extra VARCHAR)',
  bid: 'STRUCT(auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, dateTime BIGINT, extra VARCHAR)'});

CREATE VIEW persons AS SELECT person.* FROM events WHERE person IS NOT NULL;
CREATE VIEW auctions AS SELECT auction.* FROM events WHERE auction IS NOT NULL;
CREATE VIEW bids AS SELECT bid.* FROM events WHERE bid IS NOT NULL;
