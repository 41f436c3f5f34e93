FROM rust:1.94-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin freshet \
    && cp target/release/freshet /usr/local/bin/

FROM node:22-slim AS site-build
WORKDIR /source/examples
COPY schema.graphql /source/
COPY examples .
ARG VITE_TIME_ZONE VITE_PROVIDER_ISSUER VITE_PROVIDER_CLIENT_ID VITE_PROVIDER_PARAMETERS VITE_PROVIDER_TOKEN
RUN npm ci --workspace site && npm run build --workspace site

FROM debian:bookworm-slim AS server
# Redis is the private cache for when no --redis-url is given, and curl runs the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 freshet \
    && install --directory --owner freshet /data
COPY --from=build /usr/local/bin/freshet /usr/local/bin/

USER 10001
WORKDIR /data
VOLUME /data
ENV FRESHET_LISTEN=0.0.0.0:4000
EXPOSE 4000
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "http://127.0.0.1:4000/health/ready"]
ENTRYPOINT ["freshet"]
CMD ["serve"]

# `--target site` adds the example site, and then needs FRESHET_SITE_URL.
FROM server AS site
COPY --from=site-build /source/examples/site/dist /srv/site
ENV FRESHET_SITE=/srv/site

# The last stage is the default.
FROM server
