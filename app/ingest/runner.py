"""The runner runs a group's next jobs, and records how each one ends."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import takewhile
from typing import Protocol

import structlog

from app.domain.model.clock import utc_now
from app.domain.model.errors import BackendUnavailable, EmbedderMismatch, ProviderUnavailable, ServiceError
from app.domain.model.jobs import EPISODE_JOB, FORGET_JOB, Job, Task
from app.domain.model.proposal import ModelUsage
from app.extraction.llm.errors import ExtractionFailed
from app.ingest.retry_policy import next_try
from app.store.graph.client import GroupGraph
from app.store.records import jobs
from app.store.redis.capacity import using_reserve
from app.store.redis.errors import NoRoomForJournal
from app.telemetry.logs import describe
from app.telemetry.metrics import Metrics
from app.telemetry.tracing import span

log = structlog.get_logger()

# About this many facts share a commit, which is then usually small enough for one statement.
BATCH_WEIGHT = 250
# A job that was interrupted this often may be what kills the process. It runs alone, and then fails.
_SUSPECT_ATTEMPTS, _MAX_ATTEMPTS = 4, 10


class JobHandler(Protocol):
    runs_alone: bool

    async def run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        """Commit the work together with `jobs.finish_step`, or raise and commit nothing."""


class JobRunner:
    def __init__(self, handlers: Mapping[str, JobHandler], metrics: Metrics) -> None:
        self._handlers = handlers
        self._metrics = metrics
        # By group, the jobs that met an outage, as they were before that attempt.
        self._postponed: dict[str, list[Job]] = {}

    async def run_next(self, graph: GroupGraph) -> bool:
        """Run one batch. Return False if no job was due."""
        # The batch's size may be why the store gave up, so the next job goes alone.
        weight = 1 if graph.group_id in self._postponed else BATCH_WEIGHT
        await self._take_back_attempts(graph)
        due = await jobs.next_due(graph, weight)
        if not due:
            return False
        batch = self._batch(due)
        try:
            with using_reserve() if batch[0].kind == FORGET_JOB else nullcontext():
                if tasks := await jobs.claim(graph, [job.uuid for job in batch]):
                    await self._run(graph, tasks)
        except BackendUnavailable:
            self._postponed[graph.group_id] = batch
            raise
        return True

    async def _take_back_attempts(self, graph: GroupGraph) -> None:
        """Take back the attempts that an outage cut short, which the store can be told only afterwards.

        The claim or the commit may have gone through unseen. A job that is finished stays so.
        """
        if postponed := self._postponed.get(graph.group_id):
            with using_reserve():  # Or a full store would never start a job that forgets.
                await jobs.requeue(graph, postponed)
            self._postponed.pop(graph.group_id, None)

    def _batch(self, due: Sequence[jobs.DueJob]) -> list[Job]:
        return [item.job for item in takewhile(self._shares_commits, due)] or [due[0].job]

    def _shares_commits(self, due: jobs.DueJob) -> bool:
        job = due.job
        if job.kind != EPISODE_JOB or due.replaces or job.attempts_since_retry >= _SUSPECT_ATTEMPTS:
            return False
        return due.verbatim or not self._handlers[job.kind].runs_alone

    async def _run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        first = tasks[0].job
        if first.attempts_since_retry > _MAX_ATTEMPTS:
            return await self._fail(graph, replace(first, error="The job was interrupted too many times."))
        try:
            with (
                span("job batch", kind=first.kind, jobs=len(tasks)),
                self._metrics.job_seconds.labels(first.kind).time(),
            ):
                await self._handlers[first.kind].run(graph, tasks)
        # Tried again at once, a job that does not fit would be embedded over and over.
        except (ProviderUnavailable, NoRoomForJournal) as error:
            for task in tasks:
                await self._retry_later(graph, task.job, error)
        except BackendUnavailable:
            raise
        except Exception as error:
            await self._isolate_failure(graph, tasks, error)
        else:
            self._metrics.jobs.labels("done").inc(len(tasks))

    async def _isolate_failure(self, graph: GroupGraph, tasks: Sequence[Task], error: Exception) -> None:
        if len(tasks) > 1:
            await self._run(graph, tasks[: len(tasks) // 2])
            await self._run(graph, tasks[len(tasks) // 2 :])
        elif isinstance(error, ServiceError):
            await self._fail(graph, replace(tasks[0].job, error=error.detail), error)
        else:
            log.error("job_crashed", job_uuid=tasks[0].job.uuid, **describe(error))
            await self._fail(
                graph, replace(tasks[0].job, error="An internal error; the service's log has it.")
            )

    async def _retry_later(self, graph: GroupGraph, job: Job, error: ServiceError) -> None:
        spent = error.usage if isinstance(error, ExtractionFailed) else ModelUsage()
        job, wait = next_try(replace(job, error=error.detail, usage=job.usage + spent), error)
        if wait is None:
            return await self._fail(graph, job)
        await jobs.requeue(graph, [job], utc_now() + wait)
        self._metrics.jobs.labels("retried").inc()

    async def _fail(self, graph: GroupGraph, job: Job, cause: ServiceError | None = None) -> None:
        if await jobs.fail(graph, replace(job, embedder_mismatch=isinstance(cause, EmbedderMismatch))):
            self._metrics.jobs.labels("failed").inc()
            log.warning("job_failed", job_uuid=job.uuid, agent_id=job.agent_id)
