-- Reads the topic of publish.sql back, and serves two live views:
--   TAILRACE_HTTP_PORT=8081 ./tailrace run examples/view.sql
--   curl localhost:8081/views/products
--   curl localhost:8081/views/query1

-- With its key declared, the table comes out right also from a compacted topic, or one with repeats.
CREATE TABLE products (
  sku      STRING,
  price    DECIMAL(8, 2),
  in_stock BOOLEAN,
  PRIMARY KEY (sku) NOT ENFORCED
) WITH (
  'connector' = 'kafka',
  'topic' = '${DB:-shop}.products',
  'format' = 'changelog-json',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'properties.group.id' = '${DB:-shop}-product-views',
  'scan.startup.mode' = 'group-offsets'
);

SELECT * FROM products;

SELECT COUNT(*) AS available, MIN(price) AS cheapest FROM products WHERE in_stock;
