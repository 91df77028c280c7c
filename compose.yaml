# The demo through two gateways: http://localhost:8081 and http://localhost:8082 show the same world.
# Only the gateways have published ports, since whoever reaches NATS can read every secret.
services:
  nats:
    image: nats:2
    restart: unless-stopped

  world:
    build: .
    command: ["dunlin", "demo", "--nats", "nats://nats:4222", "--listen", "0.0.0.0:8080"]
    depends_on: [nats]
    restart: unless-stopped

  gateway-1: &gateway
    build: .
    # A published port does not look like loopback from inside, so --allow-host has the names checked.
    command: ["dunlin-gateway", "--nats", "nats://nats:4222", "--listen", "0.0.0.0:8080", "--page", "http://world:8080",
      "--allow-host", "localhost"]
    depends_on: [nats, world]
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8080"]

  gateway-2:
    <<: *gateway
    ports: ["127.0.0.1:8082:8080"]
