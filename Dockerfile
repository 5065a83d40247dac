ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY dev ./
COPY docker/packages.txt docker/
RUN ./dev install build package node
COPY . .
RUN ORRERY_WEB=ON ./dev package && strip build/release/bin/*

FROM ${BASE}
COPY docker/packages.txt /tmp/setup/docker/
COPY dev /tmp/setup/
RUN /tmp/setup/dev install runtime && apt-get clean && rm -rf /tmp/setup /var/lib/apt/lists/* \
 && install -d -o 10001 -g 10001 /data
COPY --from=build /src/build/release/bin/ /usr/local/bin/
# For images that build a server of their own on this one, as docs/tutorial/Dockerfile does.
COPY --from=build /src/build/release/packages/orrery_*.deb /opt/orrery.deb
COPY docker/healthcheck /usr/local/bin/orrery-healthcheck
ENV LANG=C.UTF-8
USER 10001:10001
EXPOSE 7777 7777/udp 7778
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["orrery-healthcheck"]
# Arguments to `docker run` follow these: a scene, and any flags of `orrery-server run`.
ENTRYPOINT ["orrery-server", "run", "--bind", "0.0.0.0"]
CMD ["heroes"]
