# Not run here: this file has never been started, because the project's checks have no container runtime.
#
# One node on PostgreSQL, Redis and Kafka. Set ENTREPOT_ADMIN_KEY (16 characters or more) and POSTGRES_PASSWORD
# (letters and digits, since it goes in a URL), then: docker compose up --build
services:
  entrepot:
    build: .
    restart: unless-stopped
    # A node takes up to 20 s to finish the calls in progress.
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:9090:9090
    environment:
      ENTREPOT_ADMIN_KEY: ${ENTREPOT_ADMIN_KEY:?set a key of 16 characters or more}
      ENTREPOT_DB: postgres://entrepot:${POSTGRES_PASSWORD}@postgres/entrepot
      ENTREPOT_REDIS: redis://redis:6379
      ENTREPOT_KAFKA: kafka:9092
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
      kafka:
        condition: service_started

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: entrepot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=entrepot]
      interval: 2s
      retries: 30

  # Everything in Redis is rebuilt from the database, so it keeps nothing on disk.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]

  kafka:
    image: apache/kafka:4.0.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data

volumes:
  postgres:
  kafka:
