CREATE TABLE visits (userId STRING, page STRING, referrer STRING, amount DOUBLE, eventTime BIGINT, arrival AS PROCTIME())
WITH ($input(visits));

CREATE TABLE profiles (userId STRING, visits BIGINT, amount DOUBLE, page STRING, referrer STRING) WITH ($output);

INSERT INTO profiles
SELECT userId, COUNT(*) OVER so_far, SUM(amount) OVER so_far, MAX(page) OVER so_far, MAX(referrer) OVER so_far
FROM visits WINDOW so_far AS (PARTITION BY userId ORDER BY arrival ROWS UNBOUNDED PRECEDING);
