"""The worker runs one batch of jobs for each group at a time, so that no group starves another."""

import asyncio
from contextlib import suppress

import structlog

from app.access.scopes import service_scope
from app.domain.model.clock import utc_now
from app.domain.model.errors import ServiceError
from app.domain.model.jobs import Backlog
from app.ingest.runner import JobRunner
from app.store.graph.groups import Groups
from app.store.keyspace.wakeups import Delivery
from app.store.records import jobs
from app.store.redis.connection import CommandRefused
from app.store.redis.leases import try_lease
from app.telemetry.logs import describe
from app.telemetry.metrics import Metrics

log = structlog.get_logger()

_SWEEP_SECONDS = 2.0
# Most sweeps look only at groups that had work lately, or had some at the sweep before.
_RECENT_SECONDS = 150.0
_SWEEPS_PER_FULL_SWEEP = 300
_RELEASE_SECONDS = 2.0  # For batches that were cut off to give their leases back.


class Worker:
    def __init__(
        self, groups: Groups, delivery: Delivery, runner: JobRunner, metrics: Metrics, concurrency: int
    ) -> None:
        self._groups = groups
        self._delivery = delivery
        self._runner = runner
        self._metrics = metrics
        self._slots = asyncio.Semaphore(concurrency)
        self._queued: set[str] = set()
        self._batches: set[asyncio.Task[None]] = set()
        self._draining = False

    async def run_batch(self, group_id: str) -> None:
        """Run the group's next batch. It goes on if the caller is cancelled, as when delivery reconnects."""
        if batch := self._enqueue(group_id):
            await asyncio.shield(batch)

    async def drain(self, seconds: float) -> None:
        """Start nothing more, and let running batches commit. What is cut off runs again elsewhere."""
        self._draining = True
        if self._batches:
            await asyncio.wait(self._batches, timeout=seconds)
        if self._batches:
            for batch in self._batches:
                batch.cancel()
            await asyncio.wait(self._batches, timeout=_RELEASE_SECONDS)

    async def sweep_forever(self) -> None:
        """Find the jobs whose wake-up was lost, whose worker died, or whose retry has come due."""
        watched: set[str] = set()
        until_full_sweep, swept_generation = 0, -1
        while True:
            generation = self._groups.connection.generation
            if generation != swept_generation:  # An outage may have lasted longer than "lately".
                until_full_sweep = 0
            with suppress(ServiceError, CommandRefused):
                within = _RECENT_SECONDS if until_full_sweep else None
                watched = await self._sweep(
                    watched.union(await self._groups.group_ids(active_within_seconds=within))
                )
                until_full_sweep = (until_full_sweep or _SWEEPS_PER_FULL_SWEEP) - 1
                swept_generation = generation
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self, group_ids: set[str]) -> set[str]:
        """Return the groups to look at again."""
        backlogs, unreadable = {}, set()
        for group_id in group_ids:
            try:
                backlogs[group_id] = await self._enqueue_if_due(group_id)
            except Exception:  # One group's trouble must not hide the others' jobs.
                unreadable.add(group_id)
        self._metrics.show_backlogs(backlogs.values())
        return unreadable | {
            group_id for group_id, backlog in backlogs.items() if backlog.pending or backlog.failed
        }

    async def _enqueue_if_due(self, group_id: str) -> Backlog:
        graph = await self._groups.open(service_scope(group_id))
        backlog = Backlog() if graph is None else await jobs.backlog(graph)
        if backlog.next_due_at is not None and backlog.next_due_at <= utc_now():
            self._enqueue(group_id)  # Not through delivery, which may be what is broken.
        return backlog

    def _enqueue(self, group_id: str) -> asyncio.Task[None] | None:
        if self._draining or group_id in self._queued:
            return None
        self._queued.add(group_id)
        batch = asyncio.create_task(self._run_in_free_slot(group_id))
        self._batches.add(batch)
        batch.add_done_callback(self._batches.discard)
        return batch

    async def _run_in_free_slot(self, group_id: str) -> None:
        async with self._slots:
            self._queued.discard(group_id)
            if not self._draining:
                await self._run_one_batch(group_id)

    async def _run_one_batch(self, group_id: str) -> None:
        structlog.contextvars.bind_contextvars(group_id=group_id)
        try:
            async with try_lease(self._groups.connection, jobs.lease_name(group_id)) as held:
                graph = await self._groups.open(service_scope(group_id)) if held else None
                if graph is None:
                    return
                await self._runner.run_next(graph)
            # Only now, with the lease free: wake-ups that came while it was held did nothing.
            if await jobs.next_due(graph, 1):
                await self._go_on_with(group_id)
        except ServiceError as error:
            log.warning("jobs_postponed", code=error.code)
        except Exception as error:
            log.error("batch_crashed", **describe(error))

    async def _go_on_with(self, group_id: str) -> None:
        """Keep a lone group here, where its next batch is being embedded. Offer others to every worker."""
        if len(self._batches) > 1 or not self._enqueue(group_id):
            await self._delivery.wake(group_id)
