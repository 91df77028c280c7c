# One image with dunlin and dunlin-gateway. docs/reference/cluster.md says how to use it, and what has not been run.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ ./cmd/dunlin ./cmd/dunlin-gateway

FROM scratch
# For a NATS whose certificate is from a public authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
ENV PATH=/usr/local/bin
USER 65534:65534
EXPOSE 8080
CMD ["dunlin", "demo", "--listen", "0.0.0.0:8080"]
