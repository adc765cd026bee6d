# A node with the dashboard, a second without, and PostgreSQL. Copy it beside the Dockerfile, and put
# POSTGRES_PASSWORD (letters and digits, as it goes into a URL) in a .env file there.

x-node: &node
  build: .
  init: true
  restart: unless-stopped
  # Longer than shutdownGrace, so that running jobs can finish.
  stop_grace_period: 40s
  depends_on:
    postgres:
      condition: service_healthy

services:
  tickbook:
    <<: *node
    # Tickbook serves only the loopback address, so this container shares the host's.
    network_mode: host
    environment:
      DATABASE_URL: postgres://tickbook:${POSTGRES_PASSWORD:?}@127.0.0.1:5432/tickbook

  worker:
    <<: *node
    command: worker
    healthcheck:
      disable: true
    environment:
      DATABASE_URL: postgres://tickbook:${POSTGRES_PASSWORD:?}@postgres:5432/tickbook

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tickbook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tickbook
      interval: 2s
      retries: 30

volumes:
  postgres:
