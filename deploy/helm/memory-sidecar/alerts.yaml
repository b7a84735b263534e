# A Prometheus rule file. `job` keeps deployments apart. Every worker reports the whole queue, hence `max`.
groups:
  - name: memory-sidecar
    rules:
      - alert: MemoryDown
        expr: max by (job) (max_over_time(memory_enabled[1h])) == 1 unless on (job) memory_enabled
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No memory-sidecar process answers any more.
          description: Read the log of its last start. A wrong setting is named there.

      - alert: MemoryNotReady
        expr: sum by (job) (rate(memory_http_requests_total{route="/readyz", status="503"}[2m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Readiness probes have been failing for 15 minutes.
          description: The store is down, or still loading. Run `memory-sidecar doctor`.

      - alert: MemoryRequestsFailing
        expr: |
          sum by (job) (rate(memory_http_requests_total{route!~"/healthz|/readyz|/metrics", status=~"500|503"}[5m]))
            / sum by (job) (rate(memory_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.02
          and on (job) max by (job) (memory_enabled) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."
          description: A 503 is the store or a model provider. For a 500, search the log for request_crashed.

      - alert: MemorySearchSlow
        expr: |
          histogram_quantile(0.95, sum by (job, route, le) (
            rate(memory_http_request_seconds_bucket{route=~"/v1/facts/search|/v1/search|/v1/recall"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One in twenty calls of {{ $labels.route }} takes over a second.
          description: Look at the CPU of the API and of the store, and at memory_embedding_seconds.

      - alert: MemoryNoWorker
        expr: |
          time() - max by (job) (memory_jobs_sweep_timestamp_seconds) > 300
          and on (job) max by (job) (memory_enabled) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is looking at the queue, so accepted episodes are not being processed.
          description: Start a worker, and check that it is scraped and reaches the store.

      - alert: MemoryQueueDeep
        expr: max by (job) (memory_jobs_pending) > 50000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs are waiting."
          description: Add workers. A group whose queue reaches MEMORY_MAX_PENDING_JOBS gets 429.

      - alert: MemoryQueueOld
        expr: max by (job) (memory_jobs_oldest_pending_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job has been waiting for {{ $value | humanizeDuration }}.
          description: Its facts cannot be found yet. Look at the workers and the language model.

      - alert: MemoryJobsFailed
        expr: max by (job) (memory_jobs_failed) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} failed jobs await a retry or deletion."
          description: The log's job_failed lines name the groups, and GET /v1/jobs?status=failed the causes.

      - alert: MemoryModelFailing
        expr: |
          sum by (job) (rate(memory_model_calls_total{outcome!~"ok|cancelled"}[10m]))
            / sum by (job) (rate(memory_model_calls_total[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of language model calls fail."
          description: The outcome label says how. Run `memory-sidecar doctor`.

      - alert: MemoryModelUseHigh
        expr: sum by (job) (increase(memory_model_tokens_total[1h])) > 10e6
        labels: {severity: warning}
        annotations:
          summary: The language model used {{ $value | humanize }} tokens in an hour.
          description: Check that this load is meant, and set this threshold to your budget.

      - alert: MemoryEmbedderFailing
        expr: sum by (job) (rate(memory_embedding_failures_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The embedder fails, which stops both search and ingest.
          description: Run `memory-sidecar doctor`.
