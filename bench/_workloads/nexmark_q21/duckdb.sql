COPY (
  SELECT auction, bidder, price, channel,
    CASE lower(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
      ELSE regexp_extract(url, '&channel_id=([^&]*)', 1) END AS channelId
  FROM bids WHERE channelId <> ''
) TO 'out/rows.jsonl' (FORMAT json);
