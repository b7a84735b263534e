"""This module stores answer sessions in FalkorDB's server, where any replica can continue one."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from itertools import batched
from typing import Any

import orjson

from app.domain.model.clock import from_micros, to_micros
from app.domain.model.scope import Scope
from app.domain.model.sessions import History, SessionSummary, Turn
from app.store.graph.client import GroupGraph
from app.store.graph.codec import Json
from app.store.keyspace import session_scripts as scripts
from app.store.redis import aof_rewrite
from app.store.redis.connection import Connection

# An answer that takes longer is not kept, so none can outlast the bar on what was deleted meanwhile.
_LONGEST_ANSWER_MS = 30 * 60 * 1000
_BAR_MS = 2 * _LONGEST_ANSWER_MS
_SESSIONS_PER_SCRIPT = 200
_UUIDS_PER_SCRIPT = 1_000
_TURN = Json(Turn)


@dataclass(frozen=True, slots=True)
class Owner:
    """An owner is whom sessions belong to: the scope's group and agent, and one user or none."""

    scope: Scope
    user_id: str | None
    graph: GroupGraph | None

    @property
    def epoch(self) -> str:
        return "" if self.graph is None else self.graph.state.epoch

    @property
    def key(self) -> str:
        return _digest([self.scope.credential.agent_id, self.user_id])

    def session_key(self, session_id: str) -> str:
        return f"{self.key}:{_digest(session_id)}"


@dataclass(frozen=True, slots=True)
class TurnStore:
    connection: Connection
    ttl_seconds: int
    max_turns: int
    max_sessions: int

    async def history(self, owner: Owner, session_id: str, last: int | None = None) -> History:
        arguments = (owner.session_key(session_id), owner.epoch, last or self.max_turns)
        now, generation, entries = await self._run(scripts.READ, owner.scope, *arguments)
        return History([_TURN.load(entry.split(" ", 2)[2]) for entry in entries], generation, now)

    async def sessions(self, owner: Owner) -> list[SessionSummary]:
        rows = await self._run(scripts.LIST, owner.scope, owner.key, owner.epoch)
        return [
            SessionSummary(
                name, owner.user_id, count, from_micros(int(updated) * 1000), from_micros(ends * 1000)
            )
            for name, count, updated, ends in rows
        ]

    async def append(self, owner: Owner, session_id: str, turn: Turn, seen: History) -> bool:
        """Store a turn, or return False if something that it drew on was deleted since `seen` was read."""
        options = {
            "id": session_id,
            "user": _digest(owner.user_id),
            "name": owner.session_key(session_id),
            "owner": owner.key,
            "epoch": owner.epoch,
            "sources": turn.sources,
            "generated": int(turn.generated),
            "builds_on": seen.generation if turn.generated else "",
            "new_generation": secrets.token_hex(8),
            "deadline": seen.read_at_ms + _LONGEST_ANSWER_MS,
            "ttl_ms": self.ttl_seconds * 1000,
            "max_turns": self.max_turns,
            "max_sessions": self.max_sessions,
        }
        return bool(await self._run(scripts.APPEND, owner.scope, _json(options), _TURN.dump(turn)))

    async def delete(self, owner: Owner, session_id: str) -> None:
        async with aof_rewrite.noted(self.connection):
            await self._run(scripts.DROP, owner.scope, owner.session_key(session_id))

    async def erase(self, scope: Scope, uuids: Collection[str]) -> None:
        """Bar new turns from drawing on these facts and episodes, then remove the turns that did."""
        names = []
        for batch in batched(uuids, _UUIDS_PER_SCRIPT):
            names = await self._run(scripts.BAR, scope, _BAR_MS, _json(batch))
        for batch in batched(names, _SESSIONS_PER_SCRIPT):
            await self._run(scripts.PURGE, scope, secrets.token_hex(8), *batch)

    async def erase_group(self, scope: Scope, graph: GroupGraph | None) -> None:
        if graph is None:
            names = await self.connection.call("ZRANGE", f"{_prefix(scope)}sessions", 0, -1)
        else:
            names = await self._run(scripts.BAR, scope, _BAR_MS, _json([graph.state.epoch]))
        for batch in batched(names, _SESSIONS_PER_SCRIPT):
            await self._run(scripts.DROP, scope, *batch)

    async def _run(self, script: str, scope: Scope, *arguments: str | int) -> Any:
        return await self.connection.call("EVAL", script, 1, _prefix(scope), *arguments)


async def drop_sessions(
    connection: Connection,
    scope: Scope,
    *,
    session_ids: Collection[str] | None,
    user_id: str | None,
    agent_ids: Collection[str],
    idle_since: datetime | None,
) -> None:
    """Erase every agent's sessions that meet the conditions which are not None.

    A session from an earlier release does not record its user. It is found if its agent is in `agent_ids`.
    """
    names = await connection.call("ZRANGE", f"{_prefix(scope)}sessions", 0, -1)
    if session_ids is not None:
        wanted = set(map(_digest, session_ids))
        names = [name for name in names if name.partition(":")[2] in wanted]
    conditions = (
        "" if user_id is None else _digest(user_id),
        _json({_digest([agent_id, user_id]): True for agent_id in agent_ids}),
        "" if idle_since is None else to_micros(idle_since) // 1000,
    )
    async with aof_rewrite.noted(connection, when=bool(names)):
        for batch in batched(names, _SESSIONS_PER_SCRIPT):
            await connection.call("EVAL", scripts.DROP_MATCHING, 1, _prefix(scope), *conditions, *batch)


def _prefix(scope: Scope) -> str:
    return f"memory:turns:{{{scope.group_id}}}:"


def _digest(value: object) -> str:
    return blake2b(orjson.dumps(value), digest_size=16).hexdigest()


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
