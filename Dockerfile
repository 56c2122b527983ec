# Not run here: this file has never been built, because the project's checks have no container runtime.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/entrepot ./cmd/entrepot && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/entrepot /usr/local/bin/entrepot
COPY --from=build --chown=nonroot:nonroot /out/data /data
WORKDIR /data
VOLUME /data
ENV ENTREPOT_HTTP_ADDR=:8080 ENTREPOT_GRPC_ADDR=:9090 ENTREPOT_LOG_FORMAT=json
EXPOSE 8080 9090
ENTRYPOINT ["entrepot"]
CMD ["serve"]
