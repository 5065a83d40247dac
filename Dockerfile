ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY dev ./
COPY docker/packages.txt docker/
RUN ./dev install build
COPY . .
RUN CCACHE_DISABLE=1 ./dev build && strip build/release/bin/*

FROM ${BASE}
COPY docker/packages.txt /tmp/setup/docker/
COPY dev /tmp/setup/
RUN /tmp/setup/dev install runtime && apt-get clean && rm -rf /tmp/setup /var/lib/apt/lists/*
COPY --from=build /src/build/release/bin/ /usr/local/bin/
COPY docker/healthcheck /usr/local/bin/orrery-healthcheck
ENV LANG=C.UTF-8
USER 10001:10001
EXPOSE 7777 7778
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["orrery-healthcheck"]
# Arguments to `docker run` follow these: a scene, and any flags of `orrery-server run`.
ENTRYPOINT ["orrery-server", "run", "--bind", "0.0.0.0"]
CMD ["heroes"]
