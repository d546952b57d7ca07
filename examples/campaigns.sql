-- Joins two topics of plain JSON events, and keeps two MySQL tables, which are created if they are missing.
-- It waits until you have made both topics:
--   shop.visits:    {"visit": 1, "campaign": "spring"}
--   shop.purchases: {"visit": 1, "cents": 4900}

CREATE TABLE visits (visit BIGINT, campaign STRING) WITH (
  'connector' = 'kafka',
  'topic' = '${DB:-shop}.visits',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'format' = 'json',
  -- A message that cannot be read goes to the topic's .rejected twin. Without this it stops the job.
  'json.ignore-parse-errors' = 'true'
);

CREATE TABLE purchases (visit BIGINT, cents BIGINT) WITH (
  'connector' = 'kafka',
  'topic' = '${DB:-shop}.purchases',
  'properties.bootstrap.servers' = '${KAFKA_SERVERS}',
  'format' = 'json',
  'json.ignore-parse-errors' = 'true'
);

CREATE TABLE campaign_revenue (campaign STRING, cents BIGINT, PRIMARY KEY (campaign) NOT ENFORCED) WITH (
  'connector' = 'jdbc',
  'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT:-3306}/${DB:-shop}',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'table-name' = 'campaign_revenue'
);

CREATE TABLE campaign_conversion (campaign STRING, rate DOUBLE, PRIMARY KEY (campaign) NOT ENFORCED) WITH (
  'connector' = 'jdbc',
  'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT:-3306}/${DB:-shop}',
  'username' = '${MYSQL_USER}',
  'password' = '${MYSQL_PASSWORD}',
  'table-name' = 'campaign_conversion'
);

CREATE VIEW outcomes AS
SELECT v.campaign, p.cents FROM visits AS v LEFT JOIN purchases AS p ON p.visit = v.visit;

INSERT INTO campaign_revenue
SELECT campaign, SUM(COALESCE(cents, 0)) FROM outcomes GROUP BY campaign;

-- Without the CAST this would be a division of integers.
INSERT INTO campaign_conversion
SELECT campaign, CAST(COUNT(cents) AS DOUBLE) / NULLIF(COUNT(*), 0) FROM outcomes GROUP BY campaign;
