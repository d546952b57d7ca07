-- Keeps every change of a table in a partitioned Hive table.
--
--   CREATE TABLE shop.stock (sku VARCHAR(20) PRIMARY KEY, on_hand INT);
--   TAILRACE_WAREHOUSE=/data/warehouse ./tailrace run examples/hive.sql
--
-- A Hive table can only be appended to. So the changes go to a topic, and each message of it becomes a row of a log.
-- hive-merge.sql reads the current rows back from that log.

CREATE TABLE stock (sku STRING, on_hand INT, PRIMARY KEY (sku) NOT ENFORCED) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '${MYSQL_HOST}', 'port' = '${MYSQL_PORT:-3306}',
  'username' = '${MYSQL_USER}', 'password' = '${MYSQL_PASSWORD}',
  'database-name' = '${DB:-shop}', 'table-name' = 'stock'
);

CREATE TABLE stock_changes (sku STRING, on_hand INT) WITH (
  'connector' = 'kafka', 'topic' = '${DB:-shop}.stock', 'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'format' = 'debezium-json'
);

INSERT INTO stock_changes SELECT * FROM stock;

-- The same topic as plain JSON, in which a delete is one more message.
CREATE TABLE stock_messages (
  `before` MAP<STRING, STRING>,
  `after` MAP<STRING, STRING>,
  op STRING,
  kafka_offset BIGINT METADATA FROM 'offset' VIRTUAL,
  sent TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL
) WITH (
  'connector' = 'kafka', 'topic' = '${DB:-shop}.stock', 'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'format' = 'json'
);

SET 'table.sql-dialect' = 'hive';

CREATE TABLE stock_log (sku STRING, on_hand INT, op STRING, kafka_offset BIGINT)
PARTITIONED BY (day STRING)
STORED AS parquet
TBLPROPERTIES (
  'sink.partition-commit.trigger' = 'partition-time',
  'partition.time-extractor.timestamp-pattern' = '$day',
  'sink.partition-commit.policy.kind' = 'metastore,success-file',
  'auto-compaction' = 'true'
);

INSERT INTO stock_log
SELECT COALESCE(`after`['sku'], `before`['sku']), CAST(`after`['on_hand'] AS INT), op, kafka_offset, DATE_FORMAT(sent, 'yyyy-MM-dd')
FROM stock_messages;
