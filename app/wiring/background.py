"""What runs beside the requests: job delivery, the worker, its sweep and log rewriting."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

from app.domain.model.errors import BackendUnavailable
from app.feed.dispatcher import Dispatcher
from app.ingest.runner import JobRunner
from app.ingest.worker import Worker
from app.portability.migrations import Migrations
from app.search.tables import Tables
from app.store.redis.aof_rewrite import LogRewriter
from app.store.redis.connection import CommandRefused
from app.telemetry.metrics import Metrics
from app.wiring.core import Core


def start(core: Core, *, with_worker: bool) -> None:
    settings = core.settings
    if settings.falkordb_url is None:
        repeat(core, LogRewriter(core.connection).advance, settings.log_rewrite_interval_seconds)
    # On the same beat, so an erasure leaves every index as soon as it leaves the log.
    repeat(core, core.services[Tables].sweep, settings.log_rewrite_interval_seconds)
    _run_until_shutdown(core, core.services[Migrations].migrate_all())
    if not with_worker:
        return _run_until_shutdown(core, core.delivery.run(None, 0))
    metrics = core.services[Metrics]
    runner = JobRunner(core.job_handlers, metrics)
    worker = Worker(core.groups, core.delivery, runner, metrics, settings.worker_concurrency)
    _run_until_shutdown(core, core.delivery.run(worker.run_batch, settings.worker_concurrency))
    _run_until_shutdown(core, worker.sweep_forever())
    if Dispatcher in core.services:
        _run_until_shutdown(core, core.services[Dispatcher].sweep_forever())
    core.stack.push_async_callback(worker.drain, settings.shutdown_grace_seconds)


def repeat(core: Core, chore: Callable[[], Awaitable[object]], interval_seconds: float) -> None:
    """Until shutdown. A round that the store refuses is made up for by the next."""

    async def rounds() -> None:
        while True:
            await asyncio.sleep(interval_seconds)
            with suppress(BackendUnavailable, CommandRefused):
                await chore()

    _run_until_shutdown(core, rounds())


def _run_until_shutdown(core: Core, work: Coroutine[object, object, None]) -> None:
    task = asyncio.create_task(work)

    async def stop() -> None:
        # A library may swallow a cancellation while it cleans up.
        while not task.done():
            task.cancel()
            await asyncio.wait([task], timeout=1)

    core.stack.push_async_callback(stop)
