"""This module refuses writes to the embedded store before its disk or memory runs out.

The room that is left lets reads and deletions go on.
"""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from app.domain.model.errors import BackendUnavailable
from app.store.redis.connection import CommandRefused, Connection
from app.store.redis.errors import NoRoom

_MIB = 2**20
_FULL_DISK_BYTES = 2 * _MIB
# The server's own limit refuses deletions too, so ours comes first.
_WRITABLE_SHARE = 0.9
_WATCH_SECONDS = 0.2
_RETRY_AFTER_SECONDS = 30
_uses_reserve = ContextVar("uses_reserve", default=False)


@contextmanager
def using_reserve() -> Iterator[None]:
    """Let the writes inside use the room that is kept back. This is for deletions and migrations."""
    token = _uses_reserve.set(True)
    try:
        yield
    finally:
        _uses_reserve.reset(token)


@dataclass(frozen=True, slots=True)
class Capacity:
    folder: Path
    max_memory_bytes: int  # 0 is no limit.
    min_free_disk_bytes: int

    @property
    def sync_policy(self) -> str:
        """Choose `appendfsync`. When a write fails, `always` ends the server, and `everysec` lets it read."""
        return "everysec" if self._free_disk_bytes() < _FULL_DISK_BYTES else "always"

    async def require_room(self, connection: Connection, command: str) -> None:
        """Raise `NoRoom` with the cause, unless there is room for this durable write."""
        free = self._free_disk_bytes()
        if free < _FULL_DISK_BYTES:
            raise _refusal("The memory store's disk is full, so it can only be read. Free some space on it.")
        if command != "GRAPH.QUERY":  # The other writes are small.
            return
        info = await connection.call("INFO", "memory", "persistence")
        used = info["used_memory"]
        if _uses_reserve.get():
            # After a large write, or under a lowered limit, the server itself would refuse.
            if (needed := int(used / _WRITABLE_SHARE)) > info["maxmemory"] > 0:
                await connection.call("CONFIG", "SET", "maxmemory", needed)
            return
        if used > self.max_memory_bytes * _WRITABLE_SHARE > 0:
            raise _refusal(
                f"The memory store is nearly out of memory: it uses {used // _MIB} of "
                f"{self.max_memory_bytes // _MIB} MiB. Reads and deletions work. Delete something, or raise "
                "the container's memory limit or MEMORY_STORE_MAX_MEMORY_BYTES."
            )
        # Erasing text takes a rewrite of the log, which is a second copy of the data.
        kept = self.min_free_disk_bytes + min(used, info.get("aof_current_size", 0))
        if free < kept:
            raise _refusal(
                f"The memory store's disk is nearly full: {free // _MIB} MiB are free, and writes need "
                f"{kept // _MIB}. Reads and deletions work. Delete something, or enlarge the disk."
            )

    async def keep_sync_policy(self, connection: Connection) -> None:
        """Switch the server's policy whenever the disk fills up or has room again, until cancelled."""
        applied = None
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            with suppress(BackendUnavailable, CommandRefused, OSError):
                if (wanted := (self.sync_policy, connection.generation)) != applied:
                    await connection.call("CONFIG", "SET", "appendfsync", wanted[0])
                    applied = wanted

    def _free_disk_bytes(self) -> int:
        return shutil.disk_usage(self.folder).free


def _refusal(detail: str) -> NoRoom:
    return NoRoom(detail, retry_after_seconds=_RETRY_AFTER_SECONDS)
