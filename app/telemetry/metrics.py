"""Prometheus metrics. No label holds a group id or anything else that a caller chooses."""

from collections.abc import Collection

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from app.domain.clock import utc_now
from app.domain.jobs import Backlog

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "memory_http_requests_total",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self.request_seconds = Histogram(
            "memory_http_request_seconds",
            "Time to answer.",
            ["method", "route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.jobs = Counter("memory_jobs_total", "Job attempts by outcome.", ["outcome"], registry=registry)
        self.job_seconds = Histogram(
            "memory_job_batch_seconds",
            "Time to run a batch of jobs.",
            ["kind"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._pending = Gauge(
            "memory_jobs_pending", "Jobs queued or running, in all groups.", registry=registry
        )
        self._failed = Gauge(
            "memory_jobs_failed", "Failed jobs that await a retry or deletion.", registry=registry
        )
        self._oldest = Gauge(
            "memory_jobs_oldest_pending_seconds", "Age of the oldest pending job.", registry=registry
        )
        self._model_calls = Counter(
            "memory_model_calls_total", "Language model calls.", ["outcome"], registry=registry
        )
        self._model_tokens = Counter(
            "memory_model_tokens_total", "Language model tokens.", ["direction"], registry=registry
        )

    def show_backlogs(self, backlogs: Collection[Backlog]) -> None:
        self._pending.set(sum(backlog.pending for backlog in backlogs))
        self._failed.set(sum(backlog.failed for backlog in backlogs))
        now = utc_now()
        oldest = min((backlog.oldest_pending_at or now for backlog in backlogs), default=now)
        self._oldest.set((now - oldest).total_seconds())

    def count_model_call(self, outcome: str, input_tokens: int, output_tokens: int) -> None:
        self._model_calls.labels(outcome).inc()
        self._model_tokens.labels("input").inc(input_tokens)
        self._model_tokens.labels("output").inc(output_tokens)
