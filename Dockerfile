FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /searchd ./cmd/searchd && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /searchd /usr/bin/searchd
COPY --from=build --chown=nonroot:nonroot /data /data
ENV SEARCHD_DATA=/data SEARCHD_LISTEN=0.0.0.0:8123
VOLUME /data
EXPOSE 8123
ENTRYPOINT ["/usr/bin/searchd"]
CMD ["serve"]
