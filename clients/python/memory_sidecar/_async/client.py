"""The client adds paging and waiting to the generated operations."""

from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable
from time import monotonic
from typing import ParamSpec

from memory_sidecar._async.operations import AsyncOperations
from memory_sidecar._replies import ItemT, Listed, PagedT
from memory_sidecar.models import Job

_P = ParamSpec("_P")


class AsyncMemory(AsyncOperations):
    """This client has a method for each route, named by its operation id."""

    async def pages(
        self, operation: Callable[_P, Awaitable[PagedT]], /, *args: _P.args, **arguments: _P.kwargs
    ) -> AsyncIterator[PagedT]:
        """Yield each page of an operation, as in `memory.pages(memory.expand_graph, seed_uuids=seeds)`."""
        while True:
            page = await operation(*args, **arguments)
            yield page
            # The change feed always has a cursor, for later, and says whether there is more now.
            if page.next_cursor is None or not getattr(page, "has_more", True):
                return
            arguments["cursor"] = page.next_cursor

    async def items(
        self, operation: Callable[_P, Awaitable[Listed[ItemT]]], /, *args: _P.args, **arguments: _P.kwargs
    ) -> AsyncIterator[ItemT]:
        """Yield the items of all pages, as in `memory.items(memory.list_facts, tags=["sales"])`."""
        async for page in self.pages(operation, *args, **arguments):
            for item in page.items:
                yield item

    async def wait_for(self, job: Job, timeout: float = 600.0) -> Job:
        """Return the job once it is done or has failed, or as it is after `timeout` seconds."""
        deadline, pause = monotonic() + timeout, 0.05
        while job.status not in ("done", "failed") and (left := deadline - monotonic()) > 0:
            await sleep(min(pause, left))
            job, pause = await self.get_job(job.uuid), min(2 * pause, 2.0)
        return job
