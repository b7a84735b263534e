"""Takes groups in turn, one batch of jobs each, so that none starves another."""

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
_RELEASE_SECONDS = 2.0  # For turns that were cut off to give their leases back.


class Worker:
    def __init__(
        self, groups: Groups, delivery: Delivery, runner: JobRunner, metrics: Metrics, concurrency: int
    ) -> None:
        self._groups = groups
        self._delivery = delivery
        self._runner = runner
        self._metrics = metrics
        self._places = asyncio.Semaphore(concurrency)
        self._in_line: set[str] = set()
        self._turns: set[asyncio.Task[None]] = set()
        self._draining = False

    async def take_turn(self, group_id: str) -> None:
        """The turn goes on if the caller is cancelled, as it is when delivery reconnects."""
        if turn := self._line_up(group_id):
            await asyncio.shield(turn)

    async def drain(self, seconds: float) -> None:
        """Starts nothing more, and lets running batches commit. What is cut off runs again elsewhere."""
        self._draining = True
        if self._turns:
            await asyncio.wait(self._turns, timeout=seconds)
        if self._turns:
            for turn in self._turns:
                turn.cancel()
            await asyncio.wait(self._turns, timeout=_RELEASE_SECONDS)

    async def sweep_forever(self) -> None:
        """Finds the jobs whose wake-up was lost, whose worker died, or whose retry has come due."""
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
        """Returns the groups to look at again."""
        backlogs, unreadable = {}, set()
        for group_id in group_ids:
            try:
                backlogs[group_id] = await self._line_up_if_due(group_id)
            except Exception:  # One group's trouble must not hide the others' jobs.
                unreadable.add(group_id)
        self._metrics.show_backlogs(backlogs.values())
        return unreadable | {
            group_id for group_id, backlog in backlogs.items() if backlog.pending or backlog.failed
        }

    async def _line_up_if_due(self, group_id: str) -> Backlog:
        graph = await self._groups.open(service_scope(group_id))
        backlog = Backlog() if graph is None else await jobs.backlog(graph)
        if backlog.next_due_at is not None and backlog.next_due_at <= utc_now():
            self._line_up(group_id)  # Not through delivery, which may be what is broken.
        return backlog

    def _line_up(self, group_id: str) -> asyncio.Task[None] | None:
        if self._draining or group_id in self._in_line:
            return None
        self._in_line.add(group_id)
        turn = asyncio.create_task(self._wait_for_turn(group_id))
        self._turns.add(turn)
        turn.add_done_callback(self._turns.discard)
        return turn

    async def _wait_for_turn(self, group_id: str) -> None:
        async with self._places:
            self._in_line.discard(group_id)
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
                await self._delivery.wake(group_id)
        except ServiceError as error:
            log.warning("jobs_postponed", code=error.code)
        except Exception as error:
            log.error("turn_crashed", **describe(error))
