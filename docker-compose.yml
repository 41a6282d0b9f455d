# Kafka, two workers, the web view and a simulated feed:
#
#   STREAM_CLDA_TOKEN=choose-a-secret docker compose up --build
#
# Open http://127.0.0.1:8000, and give any user name with that token as the password.
name: stream-clda

x-service: &service
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

x-worker: &worker
  <<: *service
  command: [worker, --no-serve, --log-format, json]
  environment:
    STREAM_CLDA_BROKER: kafka:29092
    STREAM_CLDA_HOST: 0.0.0.0
    STREAM_CLDA_METRICS_PORT: "9100"
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/healthz' % os.environ['STREAM_CLDA_METRICS_PORT'])
    interval: 5s
    retries: 24

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:29093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:29092,HOST://:9092,CONTROLLER://localhost:29093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:29092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, kafka:29092]
      interval: 10s
      timeout: 20s
      retries: 12

  worker-1:
    <<: *worker
    volumes:
      - worker-1:/data

  worker-2:
    <<: *worker
    volumes:
      - worker-2:/data

  web:
    <<: *service
    command: [serve]
    environment:
      STREAM_CLDA_BROKER: kafka:29092
      STREAM_CLDA_HOST: 0.0.0.0
      STREAM_CLDA_PORT: "8000"
      STREAM_CLDA_TOKEN: ${STREAM_CLDA_TOKEN:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - web:/data
    depends_on:
      feed:
        condition: service_started
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/healthz' % os.environ['STREAM_CLDA_PORT'])
      interval: 5s
      retries: 24

  feed:
    <<: *service
    command: [produce, demo]
    environment:
      STREAM_CLDA_BROKER: kafka:29092
    volumes:
      - feed:/data
    depends_on:
      worker-1:
        condition: service_healthy

volumes:
  kafka:
  worker-1:
  worker-2:
  web:
  feed:
