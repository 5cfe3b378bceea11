# mulligan with PostgreSQL. docs/deploy.md says how to start it.
name: mulligan

services:
  mulligan:
    build: ..
    restart: unless-stopped
    # A secret keeps its file's owner and mode, so only that owner can read the key.
    user: ${KEY_OWNER:?set it to the number of the user who owns the key file}
    environment:
      MULLIGAN_APP_ID: ${MULLIGAN_APP_ID:?run mulligan setup first}
      MULLIGAN_WEBHOOK_SECRET: ${MULLIGAN_WEBHOOK_SECRET:?run mulligan setup first}
      MULLIGAN_PRIVATE_KEY_FILE: /run/secrets/key
      MULLIGAN_GITHUB_API_URL: ${MULLIGAN_GITHUB_API_URL:-https://api.github.com}
      MULLIGAN_DASHBOARD_LISTEN: ':8081'
      MULLIGAN_DASHBOARD_PASSWORD: ${MULLIGAN_DASHBOARD_PASSWORD:?choose a long one}
      MULLIGAN_DATABASE: postgres://mulligan@postgres/mulligan?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a long one}
    secrets: [key]
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    depends_on:
      postgres: {condition: service_healthy}
    stop_grace_period: 45s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mulligan
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a long one}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mulligan]
      interval: 2s
      retries: 30

secrets:
  key:
    file: ${MULLIGAN_PRIVATE_KEY_FILE:?run mulligan setup first}

volumes:
  postgres:
