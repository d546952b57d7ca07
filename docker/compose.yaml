# The orders story: docker compose -f docker/compose.yaml up --build
# Its passwords are for this machine only, and so are its ports.
name: tailrace

x-service: &service
  build: {context: .., dockerfile: docker/Dockerfile}
  read_only: true
  # Native libraries are unpacked there.
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s
  restart: unless-stopped
  depends_on:
    mysql: {condition: service_healthy}
    kafka: {condition: service_started}

services:
  orders:
    <<: *service
    command: [run, /scripts/orders.sql]
    mem_limit: 1536m
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["orders:/state", "../examples/orders.sql:/scripts/orders.sql:ro"]
    environment:
      TAILRACE_CONTROL_TOKEN: example
      MYSQL_HOST: mysql
      MYSQL_USER: tailrace
      MYSQL_PASSWORD: example
      KAFKA_SERVERS: kafka:9092

  coupons:
    <<: *service
    mem_limit: 768m
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["coupons:/state"]
    environment:
      TAILRACE_CONTROL_TOKEN: example
      TAILRACE_TABLE: shop.coupons
      TAILRACE_MYSQL_HOST: mysql
      TAILRACE_MYSQL_USER: tailrace
      TAILRACE_MYSQL_PASSWORD: example
      TAILRACE_KAFKA_SERVERS: kafka:9092
      TAILRACE_KAFKA_FORMAT: changelog-json

  mysql:
    image: mysql:8.4
    ports: ["127.0.0.1:3306:3306"]
    environment: {MYSQL_ROOT_PASSWORD: example}
    volumes:
      - mysql:/var/lib/mysql
      - ../examples/orders-schema.sql:/docker-entrypoint-initdb.d/1-schema.sql:ro
      - ./mysql/user.sql:/docker-entrypoint-initdb.d/2-user.sql:ro
    healthcheck:
      # Over TCP, which is closed until the scripts above have run.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 2s
      retries: 60

  kafka:
    image: apache/kafka:4.1.1
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro"]

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment: {GF_AUTH_ANONYMOUS_ENABLED: "true"}
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/tailrace.yml:ro
      - ./grafana/fleet.json:/var/lib/grafana/dashboards/fleet.json:ro

volumes: {orders: {}, coupons: {}, mysql: {}, kafka: {}}
