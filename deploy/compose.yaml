# One container with the embedded store:
#
#   docker compose -f deploy/compose.yaml up --build --wait
#   docker compose -f deploy/compose.yaml exec memory cat /data/admin.key
#
# Further MEMORY_* settings go into deploy/.env.
name: memory-sidecar

services:
  memory:
    image: memory-sidecar:0.1.0
    build:
      context: ..
    environment:
      MEMORY_GRAPHITI_ENABLED: "true"
    env_file:
      - path: .env
        required: false
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    volumes:
      - data:/data
    init: true # Reaps what a store that died leaves behind.
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    mem_limit: ${MEM_LIMIT:-4g}
    restart: unless-stopped
    stop_grace_period: 75s # Requests drain, then jobs, then the store stops.

volumes:
  data:
