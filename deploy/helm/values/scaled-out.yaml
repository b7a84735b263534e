# API replicas and workers over an outside FalkorDB, with a language model, traces and alerts.
memoryEnabled: true
replicas: 3
workers:
  replicas: 2
secrets:
  FALKORDB_URL: {name: memory, key: falkordb-url}
  ADMIN_KEY: {name: memory, key: admin-key}
  LLM_API_KEY: {name: memory, key: llm-api-key}
settings:
  LLM_MODEL: gpt-4.1-mini
  MAX_BODY_BYTES: 16777216
  OTLP_ENDPOINT: http://otel-collector:4318
  TRACE_SAMPLE_RATIO: 0.05
resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {cpu: "2", memory: 2Gi}
monitoring:
  podMonitor: true
  alertRules: true
