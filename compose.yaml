# Freshet with PostgreSQL, Redis and the example site. See "Docker" in docs/operations.md.
name: freshet

services:
  freshet:
    build:
      context: .
      target: site
      args:
        VITE_TIME_ZONE: ${TIME_ZONE:-UTC}
    ports:
      - "127.0.0.1:8080:4000"
      - "127.0.0.1:4000:4000"
      - "127.0.0.1:9400:9400"
    environment:
      FRESHET_DATABASE_URL: postgres://freshet:${POSTGRES_PASSWORD:-freshet}@postgres/freshet
      FRESHET_REDIS_URL: redis://redis
      FRESHET_TIME_ZONE: ${TIME_ZONE:-UTC}
      FRESHET_SITE_URL: ${SITE_URL:-http://127.0.0.1:8080}
      FRESHET_METRICS_LISTEN: 0.0.0.0:9400
      # The networks from which Docker passes on the requests of a proxy on this machine.
      FRESHET_TRUSTED_PROXY: 172.16.0.0/12,192.168.0.0/16
      FRESHET_NEWCOMER_LIMITS: "on"
      FRESHET_RESERVED_HANDLES: admin,administrator,root,moderator,staff,support,security
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
    # Longer than --shutdown-delay and --answer-timeout together.
    stop_grace_period: 35s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: freshet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-freshet}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that runs during the first start has only a Unix socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=freshet"]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: ["redis-server", "--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"]
    restart: unless-stopped

volumes:
  postgres:
