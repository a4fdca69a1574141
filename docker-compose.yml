# onetake with PostgreSQL and a Temporal server. docs/several-hosts.md has the steps.
# Its variables go in `.env` beside this file: start from deploy/compose/env.example.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates, which the default driver does not

x-often: &often
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 60s

x-onetake-environment: &onetake-environment
  ONETAKE_LEDGER__URL: postgresql+psycopg://onetake@postgres:5432/onetake
  PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in .env}
  ONETAKE_TEMPORAL__ADDRESS: temporal:7233
  ONETAKE_TEMPORAL__NAMESPACE: onetake
  ONETAKE_TEMPORAL__UI_URL: http://127.0.0.1:8233

x-onetake: &onetake
  <<: *service
  build: .
  user: ${CHANNEL_OWNER:-1000:1000}
  init: true
  environment: *onetake-environment
  volumes:
    - ${CHANNEL_DIR:-./channel}:/channel
    - voices:/cache
  stop_grace_period: 40s
  depends_on:
    postgres:
      condition: service_healthy
    temporal-namespace:
      condition: service_completed_successfully

x-temporal-job: &temporal-job
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:10
  entrypoint: [/bin/sh]
  volumes:
    - ./deploy/compose:/jobs:ro

services:
  # Schedules, watched folders, the console, and making the videos.
  onetake:
    <<: *onetake
    command: [up, --only, core, --only, render]
    environment:
      <<: *onetake-environment
      ONETAKE_CONSOLE__HOST: 0.0.0.0
      ONETAKE_CONSOLE__PORT: "8240"
      ONETAKE_CONSOLE__PASSWORD: ${CONSOLE_PASSWORD:?set it in .env}
    ports:
      - 127.0.0.1:8240:8240
    healthcheck:
      <<: *often
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8240/healthz")

  # A worker for each destination, under its name in onetake.toml. COMPOSE_PROFILES chooses them.
  youtube:
    <<: *onetake
    command: [worker, --only, youtube]
    profiles: [youtube]
  x:
    <<: *onetake
    command: [worker, --only, x]
    profiles: [x]
  chat:
    <<: *onetake
    command: [worker, --only, chat]
    profiles: [chat]
  out:
    <<: *onetake
    command: [worker, --only, out]
    profiles: [out]

  postgres:
    <<: *service
    image: postgres:16.9-bookworm
    # Temporal's pools alone can pass the default of 100.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: onetake
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/compose/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    ports:
      - 127.0.0.1:5432:5432
    healthcheck:
      <<: *often
      # Over TCP, which the image keeps closed until it has made the databases.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, onetake]

  temporal-schema:
    <<: *temporal-job
    command: [/jobs/temporal-schema.sh]
    environment:
      SQL_PASSWORD: *postgres-password
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    <<: *service
    image: temporalio/server:1.31.0
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: onetake
      POSTGRES_PWD: *postgres-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    volumes:
      - ./deploy/compose/temporal-dynamic.yaml:/etc/temporal/dynamic.yaml:ro
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      <<: *often
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      temporal-schema:
        condition: service_completed_successfully

  temporal-namespace:
    <<: *temporal-job
    command: [/jobs/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: onetake
    depends_on:
      temporal:
        condition: service_healthy

  temporal-ui:
    <<: *service
    image: temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: onetake
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      <<: *often
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
    depends_on:
      temporal:
        condition: service_healthy

  nats:
    <<: *service
    image: nats:2.11.4-alpine
    command: [--jetstream, --store_dir, /data, --http_port, "8222"]
    profiles: [nats]
    volumes:
      - nats:/data
    ports:
      - 127.0.0.1:4222:4222
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

volumes:
  postgres:
  nats:
  voices:
