"""This module runs the parts of one piece of work side by side, or off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

# Passing over this many records takes about as long as handing the work to a thread.
_FEW_RECORDS = 200


async def in_thread_if_many[T](record_count: int, work: Callable[[], T]) -> T:
    """Run `work`, which passes over so many records, where it does not hold up the event loop."""
    return await asyncio.to_thread(work) if record_count > _FEW_RECORDS else work()


async def run_each[T, R](work: Callable[[T], Awaitable[R]], items: Iterable[T], at_once: int) -> list[R]:
    """Run `work` on each item, and return the results in the items' order.

    The first failure cancels the rest, so a failed job makes no further calls.

    `at_once` keeps one caller from filling a model's or the store's queue ahead of every other.
    """
    slots = asyncio.Semaphore(at_once)

    async def run(item: T) -> R:
        async with slots:
            return await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(run(item)) for item in items]
    except ExceptionGroup as failures:
        first_failure = failures.exceptions[0]
    else:
        return [task.result() for task in tasks]
    raise first_failure
