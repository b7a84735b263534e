# standalone: a Deployment and a Service.
# sidecar: only the volume claim. Your pod includes the container; see ../example-agent.
mode: standalone

# MEMORY_GRAPHITI_ENABLED. While false, the pods are ready, no store or model starts, and the API answers 503.
memoryEnabled: false

image:
  # No image is published. Build the Dockerfile and push it to a registry of yours.
  repository: memory-sidecar
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# MEMORY_* variables without the prefix, such as `LLM_MODEL: gpt-4.1-mini`. Secrets are refused here.
settings: {}

# The same, from Secrets of yours: `ADMIN_KEY: {name: memory, key: admin-key}`.
# FALKORDB_URL selects an outside FalkorDB in place of the embedded one.
secrets: {}

# Other variables, in Kubernetes' own form.
extraEnv: []
# For instance, a folder of models or a store's certificate.
extraVolumes: []
extraVolumeMounts: []

port: 8000

# More than one needs an outside FalkorDB.
replicas: 1

# The embedded store holds all data in this container's memory, and needs headroom to rewrite its log.
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {cpu: "2", memory: 4Gi}

# With any replicas, jobs run in pods of their own, and no longer in the API's. Needs an outside FalkorDB.
workers:
  replicas: 0
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: "2", memory: 2Gi}

# For the embedded store. The claim is kept when the release is removed.
persistence:
  enabled: true
  existingClaim: ""
  storageClass: ""
  size: 10Gi

probes:
  # Until the process listens, after which it is only ever restarted for not answering /healthz.
  startupSeconds: 300
  # Until the store has loaded its data and rebuilt its indexes. Past it, a rollout counts as failed.
  readySeconds: 1800

sidecar:
  # If true, your pod leaves its Service whenever memory is not ready.
  gatesReadiness: false

# Requests drain, then jobs, then the embedded store stops: 20 s each at most, by default.
terminationGracePeriodSeconds: 75

service:
  type: ClusterIP
  port: 80

# Both need the Prometheus Operator.
monitoring:
  podMonitor: false
  alertRules: false
  labels: {}

securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}

podSecurityContext:
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
