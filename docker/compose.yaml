# docker compose -f docker/compose.yaml up --build                    the server
# docker compose -f docker/compose.yaml --profile bots up --build     the server and 200 bots
name: orrery

x-hardened: &hardened
  build: ..
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *hardened
    command: [heroes]
    # Remove the addresses to let other machines connect.
    ports:
      - 127.0.0.1:7777:7777
      - 127.0.0.1:7778:7778

  bots:
    <<: *hardened
    profiles: [bots]
    entrypoint: [orrery-bots]
    command: ["server:7777", --count, "200", --duration, "30"]
    healthcheck:
      disable: true
    depends_on:
      server:
        condition: service_healthy
