# docker compose -f docker/compose.yaml up --build                    the server
# docker compose -f docker/compose.yaml --profile all up --build      with 200 bots and Prometheus
name: orrery

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *hardened
    build: ..
    # The health check is the image's. `server` is the name by which Prometheus asks.
    command: [heroes, --udp, --data-dir, /data/world, --allow-host, server]
    environment:
      # Each is taken from your shell, if it is set there.
      - ORRERY_ADMIN_TOKEN
      - ORRERY_TOKEN_SECRET
    volumes: [data:/data]
    restart: unless-stopped
    stop_grace_period: 60s
    # Remove the addresses to let other machines connect.
    ports:
      - 127.0.0.1:7777:7777
      - 127.0.0.1:7777:7777/udp
      - 127.0.0.1:7778:7778

  bots:
    <<: *hardened
    profiles: [bots, all]
    build: ..
    entrypoint: [orrery-bots]
    command: ["server:7777", --count, "200", --duration, "30", --script, hunter]
    environment: [ORRERY_TOKEN]
    healthcheck:
      disable: true
    depends_on:
      server:
        condition: service_healthy

  prometheus:
    <<: *hardened
    profiles: [prometheus, all]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    ports:
      - 127.0.0.1:9090:9090

volumes:
  data:
  metrics:
