CREATE VIEW orders AS FROM read_json('in/orders-*.jsonl', format = 'newline_delimited',
  columns = {orderId: 'VARCHAR', amount: 'DOUBLE', eventTime: 'BIGINT'});

CREATE VIEW payments AS FROM read_json('in/payments-*.jsonl', format = 'newline_delimited',
  columns = {orderId: 'VARCHAR', method: 'VARCHAR', eventTime: 'BIGINT'});

COPY (
  SELECT orderId, method, amount, payments.eventTime - orders.eventTime AS delayMs
  FROM orders JOIN payments USING (orderId) WHERE delayMs BETWEEN 0 AND 900000
) TO 'out/rows.jsonl' (FORMAT json);
