-- The MySQL tables of orders.sql. This is for the mysql client, not for Tailrace.
CREATE DATABASE shop;

CREATE TABLE shop.orders (
  id     BIGINT PRIMARY KEY,
  region VARCHAR(16) NOT NULL,
  amount DECIMAL(12, 2) NOT NULL
);

CREATE TABLE shop.coupons (
  order_id BIGINT PRIMARY KEY,
  discount DECIMAL(12, 2) NOT NULL
);

CREATE TABLE shop.region_revenue (
  region  VARCHAR(16) PRIMARY KEY,
  orders  BIGINT NOT NULL,
  revenue DECIMAL(20, 2) NOT NULL
);

CREATE TABLE shop.region_discounts (
  region  VARCHAR(16) PRIMARY KEY,
  coupons BIGINT NOT NULL,
  largest DECIMAL(12, 2)
);
