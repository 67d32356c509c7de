CREATE TABLE output (auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, channelId STRING)
WITH ($output);

INSERT INTO output
SELECT * FROM (
  SELECT auction, bidder, price, channel,
    CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
    ELSE REGEXP_EXTRACT(url, '&channel_id=([^&]*)', 1) END AS channelId
  FROM bids
) WHERE channelId <> '';
