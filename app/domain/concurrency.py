"""This module runs the parts of one piece of work side by side."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable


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
