"""A limit per credential and minute, shared by all replicas."""

import asyncio
import math
import time
from collections import Counter
from weakref import WeakValueDictionary

from app.domain.model.errors import BackendUnavailable, RateLimited
from app.domain.model.scope import Credential
from app.store.redis import shared_values
from app.store.redis.connection import Connection

_WINDOW_SECONDS = 60


class RateLimiter:
    """Draws its allowance in lots of 1%, because every write to the store waits for the disk."""

    def __init__(self, connection: Connection, requests_per_minute: int) -> None:
        self._connection = connection
        self._limit = requests_per_minute
        self._lot = max(1, requests_per_minute // 100)
        self._window = 0
        self._in_hand: Counter[str] = Counter()
        self._spent: set[str] = set()  # Refusing these costs the store nothing.
        self._drawing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def admit(self, credential: Credential) -> None:
        bucket = credential.rate_bucket
        if bucket is None or not self._limit:
            return
        window, elapsed = divmod(time.time(), _WINDOW_SECONDS)
        if window != self._window:
            self._window, self._in_hand, self._spent = int(window), Counter(), set()
        in_hand, spent = self._in_hand, self._spent
        if in_hand[bucket] <= 0 and bucket not in spent:
            # One lot at a time, or a burst would take the allowance that other replicas need.
            async with self._drawing.setdefault(bucket, asyncio.Lock()):
                if in_hand[bucket] <= 0 and bucket not in spent:
                    granted = await self._draw(f"{bucket}:{int(window)}")
                    in_hand[bucket] += granted
                    if granted < self._lot:
                        spent.add(bucket)
        if in_hand[bucket] <= 0:
            raise RateLimited(
                f"This credential may make {self._limit} requests a minute.",
                retry_after_seconds=math.ceil(_WINDOW_SECONDS - elapsed),
            )
        in_hand[bucket] -= 1

    async def _draw(self, window: str) -> int:
        try:
            drawn = await shared_values.count_requests(
                self._connection, window, self._lot, 2 * _WINDOW_SECONDS
            )
        except BackendUnavailable:  # A store that refuses writes, or has lost one node, can still be read.
            return self._lot
        return max(0, min(self._lot, self._limit - (drawn - self._lot)))
