# Build from the repository's root: docker build -f docker/Dockerfile -t tailrace .
# The runtime's glibc must be at least as new as the builder's.
ARG BUILD_IMAGE=debian:bookworm-slim
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
RUN type jpackage mvn gcc >/dev/null || { \
      apt-get update && apt-get install -y --no-install-recommends openjdk-17-jdk-headless maven gcc libc6-dev binutils; }
WORKDIR /source
COPY pom.xml tailrace ./
COPY examples examples
COPY src-native src-native
COPY src/main src/main
# The class-data archive holds for the path that it is made in.
RUN src-native/build-distribution /opt && mkdir /state

FROM ${RUNTIME_IMAGE}
COPY --from=build /opt/tailrace /opt/tailrace
COPY --from=build --chown=10001:10001 /state /state
ENV TAILRACE_HTTP_HOST=0.0.0.0 TAILRACE_STATE_DIR=/state
USER 10001:10001
VOLUME /state
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["/opt/tailrace/bin/tailrace-health", "ready"]
ENTRYPOINT ["/opt/tailrace/bin/tailrace"]
CMD ["run"]
