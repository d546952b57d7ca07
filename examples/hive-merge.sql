-- Merges the small files that hive.sql writes, also while it runs, and prints the table's current rows.
--
--   TAILRACE_WAREHOUSE=/data/warehouse ./tailrace sql examples/hive-merge.sql

SET 'table.sql-dialect' = 'hive';

-- With TAILRACE_HIVE_METASTORE the table is known by name, and this does nothing.
CREATE TABLE IF NOT EXISTS stock_log (sku STRING, on_hand INT, op STRING, kafka_offset BIGINT)
PARTITIONED BY (day STRING)
STORED AS parquet;

INSERT OVERWRITE stock_log SELECT * FROM stock_log;

-- A row's changes share a partition of the topic, so their offsets order them.
SELECT sku, on_hand
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY sku ORDER BY kafka_offset DESC) AS age FROM stock_log)
WHERE age = 1 AND op <> 'd'
ORDER BY sku;
