# For `promtool test rules`. Each job is a deployment with one kind of trouble, or none.
rule_files:
  - ../../deploy/helm/memory-sidecar/alerts.yaml
tests:
  - interval: 1m
    input_series:
      - {series: 'memory_enabled{job="well", instance="api"}', values: 1+0x30}
      - {series: 'memory_jobs_sweep_timestamp_seconds{job="well", instance="api"}', values: 0+0x30}
      - {series: 'memory_jobs_sweep_timestamp_seconds{job="well", instance="worker"}', values: 0+60x30}
      - {series: 'memory_http_requests_total{job="well", route="/v1/recall", status="200"}', values: 0+1000x30}
      - {series: 'memory_http_requests_total{job="well", route="/v1/recall", status="503"}', values: 0+1x30}
      - {series: 'memory_http_requests_total{job="well", route="/v1/graph/search", status="501"}', values: 0+500x30}
      - {series: 'memory_http_requests_total{job="well", route="/readyz", status="503"}', values: 0+12x8 96+0x21}
      - {series: 'memory_http_request_seconds_bucket{job="well", route="/v1/episodes", le="1.0"}', values: 0+0x30}
      - {series: 'memory_http_request_seconds_bucket{job="well", route="/v1/episodes", le="60.0"}', values: 0+9x30}
      - {series: 'memory_http_request_seconds_bucket{job="well", route="/v1/episodes", le="+Inf"}', values: 0+9x30}
      - {series: 'memory_jobs_pending{job="well", instance="worker"}', values: 30000+0x30}
      - {series: 'memory_jobs_pending{job="well", instance="another"}', values: 30000+0x30}
      - {series: 'memory_jobs_oldest_pending_seconds{job="well"}', values: 20+0x30}
      - {series: 'memory_jobs_failed{job="well"}', values: 0+0x30}
      - {series: 'memory_model_calls_total{job="well", outcome="ok"}', values: 0+50x30}
      - {series: 'memory_model_calls_total{job="well", outcome="timeout"}', values: 0+1x30}
      - {series: 'memory_model_tokens_total{job="well", direction="input"}', values: 0+5000x30}
      - {series: 'memory_embedding_failures_total{job="well"}', values: 3+0x30}

      - {series: 'memory_enabled{job="dark"}', values: 0+0x30}
      - {series: 'memory_jobs_sweep_timestamp_seconds{job="dark"}', values: 0+0x30}
      - {series: 'memory_http_requests_total{job="dark", route="unmatched", status="503"}', values: 0+100x30}

      - {series: 'memory_enabled{job="gone"}', values: 1+0x10 stale}

      - {series: 'memory_enabled{job="store"}', values: 1+0x30}
      - {series: 'memory_http_requests_total{job="store", route="/readyz", status="503"}', values: 0+12x30}
      - {series: 'memory_http_requests_total{job="store", route="unmatched", status="503"}', values: 0+100x30}

      - {series: 'memory_http_request_seconds_bucket{job="slow", route="/v1/recall", le="1.0"}', values: 0+80x30}
      - {series: 'memory_http_request_seconds_bucket{job="slow", route="/v1/recall", le="2.5"}', values: 0+100x30}
      - {series: 'memory_http_request_seconds_bucket{job="slow", route="/v1/recall", le="+Inf"}', values: 0+100x30}

      - {series: 'memory_enabled{job="idle"}', values: 1+0x30}
      - {series: 'memory_jobs_sweep_timestamp_seconds{job="idle"}', values: 0+0x30}

      - {series: 'memory_jobs_pending{job="queue"}', values: 60000+0x30}
      - {series: 'memory_jobs_oldest_pending_seconds{job="queue"}', values: 0+60x30}
      - {series: 'memory_jobs_failed{job="queue"}', values: 1+0x30}

      - {series: 'memory_model_calls_total{job="models", outcome="ok"}', values: 0+5x30}
      - {series: 'memory_model_calls_total{job="models", outcome="rate_limited"}', values: 0+5x30}
      - {series: 'memory_model_tokens_total{job="models", direction="input"}', values: 0+500000x30}
      - {series: 'memory_embedding_failures_total{job="models"}', values: 0+2x30}
    promql_expr_test:
      - expr: count by (job, alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{job="gone", alertname="MemoryDown"}', value: 1}
          - {labels: '{job="store", alertname="MemoryNotReady"}', value: 1}
          - {labels: '{job="store", alertname="MemoryRequestsFailing"}', value: 1}
          - {labels: '{job="slow", alertname="MemorySearchSlow"}', value: 1}
          - {labels: '{job="idle", alertname="MemoryNoWorker"}', value: 1}
          - {labels: '{job="queue", alertname="MemoryQueueDeep"}', value: 1}
          - {labels: '{job="queue", alertname="MemoryQueueOld"}', value: 1}
          - {labels: '{job="queue", alertname="MemoryJobsFailed"}', value: 1}
          - {labels: '{job="models", alertname="MemoryModelFailing"}', value: 1}
          - {labels: '{job="models", alertname="MemoryModelUseHigh"}', value: 1}
          - {labels: '{job="models", alertname="MemoryEmbedderFailing"}', value: 1}
      - expr: max_over_time(ALERTS{job=~"well|dark", alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
