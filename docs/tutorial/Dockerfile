# The game's image. ORRERY is the image that Orrery's own Dockerfile builds, which holds the package
# to build against, the bots and a health check.
ARG ORRERY=orrery

FROM ${ORRERY} AS build
USER root
RUN apt-get update && apt-get install -y --no-install-recommends cmake g++ make /opt/orrery.deb
COPY . /src
# lib has the game's predictor, if it has one.
RUN cmake -S /src -B /build && cmake --build /build && mkdir -p /build/lib

FROM ${ORRERY}
COPY --from=build /build/bin/ /opt/game/bin/
COPY --from=build /build/lib/ /opt/game/lib/
COPY bot.lua /opt/game/
# Arguments to `docker run` follow these: a scene, and any flags of `run`.
ENTRYPOINT ["/opt/game/bin/maze", "run", "--bind", "0.0.0.0"]
CMD ["arena"]
