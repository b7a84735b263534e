"""Prometheus metrics. No label holds a group id or anything else that a caller chooses."""

from collections.abc import Collection
from importlib.metadata import version

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from app.domain.model.clock import utc_now
from app.domain.model.jobs import Backlog

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._gauge("build_info", "The running release.", "version").labels(version("memory-sidecar")).set(1)
        self.enabled = self._gauge("enabled", "1 if memory is switched on.")
        self.requests = self._counter("http_requests", "Requests answered.", "method", "route", "status")
        self.request_seconds = self._histogram("http_request", "Time to answer.", "method", "route")

        self.jobs = self._counter("jobs", "Job attempts by outcome.", "outcome")
        self.job_seconds = self._histogram("job_batch", "Time to run a batch of jobs.", "kind")
        self._pending = self._gauge("jobs_pending", "Jobs queued or running, in all groups.")
        self._failed = self._gauge("jobs_failed", "Failed jobs that await a retry or deletion.")
        self._oldest = self._gauge("jobs_oldest_pending_seconds", "Age of the oldest pending job.")
        self._swept = self._gauge("jobs_sweep_timestamp_seconds", "When this worker last measured the queue.")

        self._model_calls = self._counter("model_calls", "Language model calls.", "outcome")
        self._model_tokens = self._counter("model_tokens", "Language model tokens.", "direction")
        self.embedded_texts = self._counter("embedded_texts", "Texts embedded.")
        self.embedding_failures = self._counter("embedding_failures", "Calls to the embedder that failed.")
        self.embedding_seconds = self._histogram("embedding", "Time of a call to the embedder.", "lane")
        self.index_bytes = self._gauge("index_bytes", "Memory that this process's search indexes take.")
        self.index_tables = self._gauge("index_tables", "Loaded tables: a group's facts, or its entities.")
        self.index_load_seconds = self._histogram("index_load", "Time to load a table from the store.")
        self.index_evictions = self._counter("index_evictions", "Tables evicted.", "reason")
        self.index_lag = Histogram(
            "memory_index_lag_commits",
            "Commits that a table was behind when it caught up.",
            buckets=(1, 2, 4, 16, 64, 256),
            registry=self.registry,
        )
        self._start_at_zero()

    def show_backlogs(self, backlogs: Collection[Backlog]) -> None:
        self._pending.set(sum(backlog.pending for backlog in backlogs))
        self._failed.set(sum(backlog.failed for backlog in backlogs))
        now = utc_now()
        oldest = min((backlog.oldest_pending_at or now for backlog in backlogs), default=now)
        self._oldest.set((now - oldest).total_seconds())
        self._swept.set(now.timestamp())

    def count_model_call(self, outcome: str, input_tokens: int, output_tokens: int) -> None:
        self._model_calls.labels(outcome).inc()
        self._model_tokens.labels("input").inc(input_tokens)
        self._model_tokens.labels("output").inc(output_tokens)

    def _start_at_zero(self) -> None:
        """`increase` misses the first count of a series that was absent before."""
        for outcome in ("done", "retried", "failed"):
            self.jobs.labels(outcome)
        for reason in ("budget", "idle", "stale"):
            self.index_evictions.labels(reason)
        self._model_calls.labels("ok")
        for direction in ("input", "output"):
            self._model_tokens.labels(direction)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"memory_{name}_total", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"memory_{name}", meaning, labels, registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(f"memory_{name}_seconds", meaning, labels, buckets=_SECONDS, registry=self.registry)
