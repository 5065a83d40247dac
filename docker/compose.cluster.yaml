# Two servers that share a queue and profiles through PostgreSQL. See docs/cluster.md.
#
#   POSTGRES_PASSWORD=$(openssl rand -hex 16) docker compose -f docker/compose.cluster.yaml up --build
#
# Keep the password for the next start. It goes into a URL, so use only letters and digits.
name: orrery-cluster

x-environment: &environment
  ORRERY_STORE: postgresql://orrery:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@store/orrery
  # Each is taken from your shell, if it is set there.
  ORRERY_ADMIN_TOKEN:
  ORRERY_TOKEN_SECRET:

x-server: &server
  build: ..
  command: [skirmish, --queue, "duel=skirmish:2-4", --data-dir, /data/world]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # One that has drained stays down.
  restart: on-failure
  stop_grace_period: 60s
  depends_on:
    store:
      condition: service_healthy

services:
  # Each advertises the ports that it has on this machine. To let other machines connect, set
  # PUBLIC_HOST to its name, and remove the addresses from the ports.
  a:
    <<: *server
    environment:
      <<: *environment
      ORRERY_ADVERTISE: ${PUBLIC_HOST:-127.0.0.1}:7777:7778
      ORRERY_ALLOW_HOST: ${PUBLIC_HOST:-}
    volumes: [a:/data]
    ports: ["127.0.0.1:7777:7777", "127.0.0.1:7778:7778"]

  b:
    <<: *server
    environment:
      <<: *environment
      ORRERY_ADVERTISE: ${PUBLIC_HOST:-127.0.0.1}:7787:7788
      ORRERY_ALLOW_HOST: ${PUBLIC_HOST:-}
    volumes: [b:/data]
    ports: ["127.0.0.1:7787:7777", "127.0.0.1:7788:7778"]

  store:
    image: postgres:15
    environment:
      POSTGRES_USER: orrery
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [store:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, orrery]
      interval: 2s
      retries: 30

volumes:
  a:
  b:
  store:
