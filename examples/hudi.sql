-- Reads a table's binlog once, and keeps both a topic and a Hudi table equal to it.
--
--   CREATE TABLE shop.tickets (id BIGINT PRIMARY KEY, queue VARCHAR(20), opened DATETIME(3));
--   LAKE=/data/lake ./tailrace run examples/hudi.sql

CREATE TABLE tickets (id BIGINT, queue STRING, opened TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '${MYSQL_HOST}', 'port' = '${MYSQL_PORT:-3306}',
  'username' = '${MYSQL_USER}', 'password' = '${MYSQL_PASSWORD}',
  'database-name' = '${DB:-shop}', 'table-name' = 'tickets'
);

CREATE TABLE tickets_topic WITH (
  'connector' = 'upsert-kafka', 'topic' = '${DB:-shop}.tickets', 'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'key.format' = 'json', 'value.format' = 'json'
) LIKE tickets (EXCLUDING OPTIONS);

CREATE TABLE tickets_lake WITH (
  'connector' = 'hudi', 'path' = '${LAKE}/tickets', 'table.type' = 'MERGE_ON_READ',
  -- Only for input that is all inserts. In a changelog, as here, the later change always wins.
  'write.precombine.field' = 'opened',
  'compaction.delta_commits' = '${COMMITS_PER_COMPACTION:-30}',
  -- With TAILRACE_HIVE_METASTORE, this makes the tables tickets_ro and tickets_rt.
  'hive_sync.enable' = '${HIVE_SYNC:-false}', 'hive_sync.db' = '${DB:-shop}', 'hive_sync.table' = 'tickets'
) LIKE tickets (EXCLUDING OPTIONS);

INSERT INTO tickets_topic SELECT * FROM tickets;

-- With LAKE_INPUT=tickets_topic the lake follows the topic, which can then be repaired if Kafka loses it.
INSERT INTO tickets_lake SELECT * FROM ${LAKE_INPUT:-tickets};
