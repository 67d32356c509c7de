CREATE TABLE page_views (
  viewId STRING, page STRING, eventTime BIGINT,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(views));

CREATE TABLE clicks (
  viewId STRING, target STRING, eventTime BIGINT,
  rowtime AS TO_TIMESTAMP_LTZ(eventTime, 3), WATERMARK FOR rowtime AS rowtime - INTERVAL '10' SECOND
) WITH ($input(clicks));

CREATE TABLE clicked (viewId STRING, page STRING, target STRING, delayMs BIGINT) WITH ($output);

INSERT INTO clicked
SELECT v.viewId, v.page, c.target, c.eventTime - v.eventTime
FROM page_views v JOIN clicks c ON v.viewId = c.viewId
  AND c.rowtime BETWEEN v.rowtime - INTERVAL '30' MINUTE AND v.rowtime + INTERVAL '30' MINUTE;
