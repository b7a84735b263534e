"""This module rewrites the append-only log after an erasure, because deleted text stays in it until then."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.store.redis.connection import Connection
from app.store.redis.shared_values import ALLOW_OOM

_PENDING = "memory:erased"
# Deleting a group is how an operator makes room, so the note must not need any.
_NOTE = ALLOW_OOM + "return redis.call('INCR', KEYS[1])"
_CLEAR_IF_UNCHANGED = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


@asynccontextmanager
async def noted(connection: Connection, *, when: bool = True) -> AsyncIterator[None]:
    """Note an erasure before it, in case we die, and after it, in case a rewrite began meanwhile."""
    if when:
        await connection.call("EVAL", _NOTE, 1, _PENDING)
    yield
    if when:
        await connection.call("EVAL", _NOTE, 1, _PENDING)


class LogRewriter:
    """This rewrites only the embedded store's log. An outside server's log and backups are its operator's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._covered: tuple[int, str] | None = None

    async def advance(self) -> None:
        """Start a rewrite if text was erased, and clear the note once that has succeeded."""
        pending = await self._connection.call("GET", _PENDING)
        if pending is None:
            return
        info = await self._connection.call("INFO", "persistence")
        if info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]:
            return
        current = (self._connection.generation, pending)
        if self._covered == current and info["aof_last_bgrewrite_status"] == "ok":
            await self._connection.call("EVAL", _CLEAR_IF_UNCHANGED, 1, _PENDING, pending)
            self._covered = None
        else:
            await self._connection.call("BGREWRITEAOF")
            self._covered = current
