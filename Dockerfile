FROM --platform=$BUILDPLATFORM golang:1.26 AS build
# The image's Go may be a patch release behind go.mod.
ENV GOTOOLCHAIN=auto CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.releaseVersion=$VERSION" -o /mulligan ./cmd/mulligan \
    && mkdir -p /writable/data /writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /writable /
COPY --from=build /mulligan /usr/local/bin/mulligan
USER 65532:65532
WORKDIR /data
VOLUME /data
EXPOSE 8080 8081
ENTRYPOINT ["/usr/local/bin/mulligan"]
CMD ["serve"]
