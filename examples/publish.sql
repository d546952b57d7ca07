-- Publishes one MySQL table as a changelog, so that any number of jobs can follow it with no binlog reader of their own.
-- Table mode does the same with no script. A script chooses the columns and their types.
--   CREATE TABLE shop.products (sku VARCHAR(20) PRIMARY KEY, price DECIMAL(8, 2), in_stock BOOLEAN, cost DECIMAL(8, 2));

CREATE TABLE mysql_products (
  sku      STRING,
  price    DECIMAL(8, 2),
  in_stock BOOLEAN,
  PRIMARY KEY (sku) NOT ENFORCED
) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '${MYSQL_HOST}',
  'port' = '${MYSQL_PORT:-3306}',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'database-name' = '${DB:-shop}',
  'table-name' = 'products'
);

CREATE TABLE products WITH (
  'connector' = 'kafka',
  'topic' = '${DB:-shop}.products',
  'format' = 'changelog-json',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}'
) LIKE mysql_products (EXCLUDING OPTIONS);

INSERT INTO products SELECT * FROM mysql_products;
