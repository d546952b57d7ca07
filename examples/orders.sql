-- The orders service: captures shop.orders, joins its topic with the coupons service's, and keeps two totals.
-- The MySQL tables are in orders-schema.sql. The coupons service needs no script:
--   TAILRACE_TABLE=shop.coupons TAILRACE_KAFKA_FORMAT=changelog-json TAILRACE_KAFKA_SERVERS=127.0.0.1:9092 \
--   TAILRACE_MYSQL_HOST=127.0.0.1 TAILRACE_MYSQL_USER=tailrace TAILRACE_MYSQL_PASSWORD=... \
--   TAILRACE_HTTP_PORT=8081 ./tailrace run

CREATE TABLE mysql_orders (
  id     BIGINT,
  region STRING,
  amount DECIMAL(12, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '${MYSQL_HOST}',
  'port' = '${MYSQL_PORT:-3306}',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'database-name' = 'shop',
  'table-name' = 'orders'
);

CREATE TABLE orders WITH (
  'connector' = 'kafka',
  'topic' = 'shop.orders',
  'format' = 'changelog-json',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}'
) LIKE mysql_orders (EXCLUDING OPTIONS);

CREATE TABLE coupons (
  order_id BIGINT,
  discount DECIMAL(12, 2),
  PRIMARY KEY (order_id) NOT ENFORCED
) WITH (
  'connector' = 'kafka',
  'topic' = 'shop.coupons',
  'format' = 'changelog-json',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}'
);

CREATE TABLE region_revenue (
  region  STRING,
  orders  BIGINT,
  revenue DECIMAL(20, 2),
  PRIMARY KEY (region) NOT ENFORCED
) WITH (
  'connector' = 'jdbc',
  'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT:-3306}/shop',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'table-name' = 'region_revenue'
);

CREATE TABLE region_discounts (
  region  STRING,
  coupons BIGINT,
  largest DECIMAL(12, 2),
  PRIMARY KEY (region) NOT ENFORCED
) WITH (
  'connector' = 'jdbc',
  'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT:-3306}/shop',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'table-name' = 'region_discounts'
);

INSERT INTO orders SELECT * FROM mysql_orders;

BEGIN STATEMENT SET;

WITH sold AS (
  SELECT o.region, o.amount, c.discount
  FROM orders AS o LEFT JOIN coupons AS c ON c.order_id = o.id
)
INSERT INTO region_revenue
SELECT region, COUNT(*), SUM(amount - COALESCE(discount, 0)) FROM sold GROUP BY region;

INSERT INTO region_discounts
SELECT region, COUNT(discount), MAX(discount) FROM sold GROUP BY region;

END;
