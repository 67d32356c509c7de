COPY (
  SELECT channel, strftime(epoch_ms(dateTime), '%Y-%m-%d') AS day, strftime(epoch_ms(max(dateTime)), '%H:%M') AS minute,
    count(*) AS bids,
    count(*) FILTER (WHERE price < 10000) AS lowBids,
    count(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBids,
    count(*) FILTER (WHERE price >= 1000000) AS topBids,
    count(DISTINCT bidder) AS bidders,
    count(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
    count(DISTINCT bidder) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midBidders,
    count(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS topBidders,
    count(DISTINCT auction) AS auctions,
    count(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
    count(DISTINCT auction) FILTER (WHERE price BETWEEN 10000 AND 999999) AS midAuctions,
    count(DISTINCT auction) FILTER (WHERE price >= 1000000) AS topAuctions
  FROM bids GROUP BY channel, day
) TO 'out/rows.jsonl' (FORMAT json);
