# The image that Orrery's own Dockerfile builds. It holds the matching package.
ARG ORRERY=orrery

FROM ${ORRERY} AS build
USER root
RUN apt-get update && apt-get install -y --no-install-recommends cmake g++ make /opt/orrery.deb
COPY . /src
RUN cmake -S /src -B /build && cmake --build /build --target shooter

FROM ${ORRERY}
COPY --from=build /build/shooter /usr/local/bin/
COPY soldier.lua /opt/
ENTRYPOINT ["shooter", "run", "--bind", "0.0.0.0"]
CMD ["arena"]
