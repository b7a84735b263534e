"""This module waits until a write would survive a failover."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Self

from app.store.redis.errors import unavailable
from app.store.redis.server import Send

_WAIT_MS = 250
_MAX_LAG_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Replication:
    """This is what a primary itself reports about its replicas."""

    history: str  # Changes with a restart or a promotion.
    following: int  # Replicas that have their first copy, and were heard from lately.
    demands_replica: bool  # The operator has set `min-replicas-to-write`.

    @classmethod
    def of(cls, info: dict[str, Any]) -> Self:
        if info["role"] != "master":
            raise unavailable("is changing its primary")
        replicas = [value for value in info.values() if isinstance(value, dict) and "lag" in value]
        following = sum(
            replica["state"] == "online" and replica["offset"] > 0 and replica["lag"] <= _MAX_LAG_SECONDS
            for replica in replicas
        )
        return cls(str(info["master_replid"]), following, "min_slaves_good_slaves" in info)


async def confirm(send: Send, successors: Callable[[Replication], Awaitable[int]], seconds: float) -> None:
    """Return once every replica that could take over has what was written on this connection.

    Counting connected replicas is not enough: a primary that wakes from a pause has none, and does not
    know yet that one of them has replaced it. The count is taken anew, as a replica may be given up.
    """
    deadline = time.monotonic() + seconds
    while True:
        replication = Replication.of(await send("INFO", "replication"))
        needed = max(await successors(replication), replication.following, int(replication.demands_replica))
        if not needed or await send("WAIT", needed, _WAIT_MS) >= needed:
            return
        if time.monotonic() > deadline:
            raise unavailable("could not copy the change to its replicas")
