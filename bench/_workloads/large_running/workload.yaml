# A profile for each user, kept for good and written after each visit. Users come evenly, so none is hot.
events: 4000000
memory: 32MiB
datastream: LargeJobs.running
output: {userId: VARCHAR, visits: BIGINT, amount: DOUBLE, page: VARCHAR, referrer: VARCHAR}
# Whatever the order of reading, a user's counts are 1 to n, and the row with n is the same.
compare: >
  SELECT userId, [count(*), max(visits), sum(visits)] AS visits, arg_max(amount, visits) AS amount,
    arg_max(hash(page), visits) AS page, arg_max(hash(referrer), visits) AS referrer
  FROM output GROUP BY userId
