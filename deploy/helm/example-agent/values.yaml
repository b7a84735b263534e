image: my-agent:1.0.0
# Each pod has a sidecar. More than one pod needs an outside FalkorDB, which they then share.
replicas: 1

memory-sidecar:
  mode: sidecar
  memoryEnabled: true
  secrets:
    ADMIN_KEY: {name: memory, key: admin-key}
