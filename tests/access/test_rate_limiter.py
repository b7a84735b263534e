import asyncio
import secrets
from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.access import rate_limiter
from app.access.scopes import unrestricted
from app.domain.model.errors import RateLimited
from app.store.redis.connection import Connection


async def test_a_burst_on_one_replica_leaves_the_rest_of_the_allowance_to_the_other(service, monkeypatch):
    monkeypatch.setattr(rate_limiter, "time", SimpleNamespace(time=lambda: 30.0))
    credential = replace(unrestricted("agent"), rate_bucket=secrets.token_hex(8))
    connection = Connection(f"unix://{service.socket}", read_timeout_seconds=60, write_timeout_seconds=60)
    first, second = (rate_limiter.RateLimiter(connection, 1_000) for _ in range(2))
    try:
        await asyncio.gather(*(first.admit(credential) for _ in range(100)))
        await asyncio.gather(*(second.admit(credential) for _ in range(900)))
        for replica in (first, second):
            with pytest.raises(RateLimited):
                await replica.admit(credential)
    finally:
        await connection.close()
