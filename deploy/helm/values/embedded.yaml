# One pod with the embedded store on a volume.
memoryEnabled: true
secrets:
  ADMIN_KEY: {name: memory, key: admin-key}
persistence:
  size: 20Gi
