"""This module tells workers, through pydocket, that a group has work.

The jobs themselves are in its graph.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import structlog
from docket import Docket, Worker

from app.domain.model.errors import BackendUnavailable
from app.store.redis.connection import CommandRefused, Connection

log = structlog.get_logger()

type Handler = Callable[[str], Awaitable[None]]

# The braces keep all of its keys on one node of a cluster, so pydocket needs to know of no other.
_DOCKET = "memory:{docket}"
_TASK = "work_on_group"
_RECONNECT_SECONDS = 0.5
_WAKE_TIMEOUT_SECONDS = 2.0


class Delivery:
    """This class sends and receives wake-ups.

    A wake-up is sent at most once. The worker's sweep makes up for one that is lost.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._docket: Docket | None = None
        # By name, what else a worker can be woken for. Each must return soon, since it takes a job's slot.
        self.other_tasks: dict[str, Handler] = {}

    async def wake(self, group_id: str, task: str = _TASK) -> None:
        if self._docket is None:
            return
        try:
            async with asyncio.timeout(_WAKE_TIMEOUT_SECONDS):
                # pydocket drops a task whose key is running, so each has its own.
                await self._docket.add(task, key=f"{group_id}:{secrets.token_hex(8)}")(group_id)
        except Exception as error:
            log.warning("wake_up_lost", group_id=group_id, error=type(error).__name__)

    async def run(self, handler: Handler | None, concurrency: int) -> None:
        """Stay connected until cancelled and, given a handler, call it for each wake-up."""
        while True:
            with suppress(BackendUnavailable, CommandRefused):  # The outage is logged by those who meet it.
                await self._use_current_primary(handler, concurrency)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _use_current_primary(self, handler: Handler | None, concurrency: int) -> None:
        """Run pydocket until its server is silent or replaced, since it would wait on that for ever."""
        await self._connection.call("EXISTS", _DOCKET)
        server = await self._connection.server_of(_DOCKET)
        identity = server.identity
        session = asyncio.create_task(self._session(server.url, handler, concurrency))
        try:
            while not session.done() and server.identity == identity:
                await asyncio.wait([session], timeout=_RECONNECT_SECONDS)
                server.require_answering()
                if server is not await self._connection.server_of(_DOCKET):
                    break
        finally:
            self._docket = None
            await _cancel(session)

    async def _session(self, url: str, handler: Handler | None, concurrency: int) -> None:
        async def work_on_group(group_id: str) -> None:
            if handler is not None:
                await handler(group_id)

        with suppress(Exception):
            async with Docket(_DOCKET, url, execution_ttl=timedelta(0)) as docket:
                docket.register(work_on_group)
                for name, task in self.other_tasks.items():
                    docket.register(task, names=[name])
                self._docket = docket
                await (_consume(docket, concurrency) if handler else asyncio.Event().wait())


async def _cancel(task: asyncio.Task[None]) -> None:
    """Cancel a task until it ends, since pydocket may swallow a cancellation or hang in its clean-up."""
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=_RECONNECT_SECONDS)


async def _consume(docket: Docket, concurrency: int) -> None:
    async with Worker(
        docket,
        concurrency=concurrency,
        redelivery_timeout=timedelta(seconds=15),
        reconnection_delay=timedelta(seconds=_RECONNECT_SECONDS),
        scheduling_resolution=timedelta(seconds=5),  # Nothing of ours is scheduled for later.
        schedule_automatic_tasks=False,
    ) as worker:
        await worker.run_forever()
