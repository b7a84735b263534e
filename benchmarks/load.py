"""This module measures how many searches a service answers for many clients at once."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import httpx

from benchmarks.service import Service

CLIENTS = 32


@dataclass(frozen=True)
class Throughput:
    per_second: float
    errors: int


async def throughput(service: Service, key: str, queries: Sequence[str], seconds: float) -> Throughput:
    """Let each client send its next query as soon as it has a reply."""
    upcoming, started, headers = cycle(queries), time.perf_counter(), {"Authorization": f"Bearer {key}"}
    outcomes: list[bool] = []

    async def keep_searching() -> None:
        async with httpx.AsyncClient(
            base_url=service.url, headers=headers, timeout=60, verify=False
        ) as client:
            while time.perf_counter() - started < seconds:
                response = await client.post("/v1/facts/search", json={"query": next(upcoming)})
                outcomes.append(response.is_success)

    await asyncio.gather(*(keep_searching() for _ in range(CLIENTS)))
    return Throughput(sum(outcomes) / (time.perf_counter() - started), outcomes.count(False))
