"""This module stores the audit trails: one for keys, and one for each group, which outlives its graph.

A trail is a sorted set of entries in the order of their text, which begins with the time. Adding an
entry twice therefore changes nothing. A commit's entries reach it through an outbox on the group's node.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched

from app.domain.model.clock import to_micros, utc_now
from app.domain.model.scope import Scope
from app.domain.rules.audit import AuditEvent
from app.store.graph.client import GroupGraph
from app.store.graph.codec import Json
from app.store.redis.connection import Connection
from app.store.redis.shared_values import ALLOW_OOM
from app.store.write.commit import Plan

NEWEST = "~"  # Sorts after every entry.
_EVENT = Json(AuditEvent)
_OUTBOX = "audit_outbox"
_ENTRIES_PER_CALL = 500
_APPEND = """
for i = 6, #ARGV do redis.call('ZADD', KEYS[1], 0, ARGV[i]) end
redis.call('ZREMRANGEBYLEX', KEYS[1], '-', '(' .. ARGV[1])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -1 - ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
"""
_SET_AND_APPEND = "redis.call('HSET', KEYS[2], ARGV[4], ARGV[5])" + _APPEND
_DELETE_AND_APPEND = "if redis.call('HDEL', KEYS[2], ARGV[4]) == 0 then return end" + _APPEND


def entry_of(event: AuditEvent) -> str:
    return f"{to_micros(event.at):017}{event.uuid} {_EVENT.dump(event)}"


def event_of(entry: str) -> AuditEvent:
    return _EVENT.load(entry.partition(" ")[2])


def position_of(entry: str) -> str:
    return entry.partition(" ")[0]


@dataclass(frozen=True, slots=True)
class Retention:
    max_events: int
    max_age: timedelta


class Trail:
    def __init__(self, connection: Connection, key: str, retention: Retention) -> None:
        self._connection = connection
        self._key = key
        self._retention = retention

    @classmethod
    def of_group(cls, connection: Connection, scope: Scope, retention: Retention) -> "Trail":
        return cls(connection, f"memory:audit:group:{scope.group_id}", retention)

    async def append(self, entries: Sequence[str]) -> None:
        for part in batched(entries, _ENTRIES_PER_CALL):
            await self._run(_APPEND, [self._key], "", "", *part)

    async def before(self, position: str, count: int, unfiled: Collection[str] = ()) -> list[str]:
        """Return the entries before a position, newest first, with `unfiled` ones still on their way."""
        oldest = self._oldest_position()
        filed = await self._connection.call(
            "ZREVRANGEBYLEX", self._key, f"({position}", f"[{oldest}", "LIMIT", 0, count
        )
        entries = {*filed, *(entry for entry in unfiled if oldest <= entry < position)}
        return sorted(entries, reverse=True)[:count]

    async def _run(self, script: str, keys: Sequence[str], *arguments: str) -> None:
        lifetime_ms = self._retention.max_age // timedelta(milliseconds=1)
        limits = (self._oldest_position(), self._retention.max_events, lifetime_ms)
        script = ALLOW_OOM + script  # A full server must still let an operator delete a group.
        await self._connection.call_durably("EVAL", script, len(keys), *keys, *limits, *arguments)

    def _oldest_position(self) -> str:
        return f"{to_micros(utc_now() - self._retention.max_age):017}"


class HashTrail(Trail):
    """This trail changes together with a hash, atomically. The braces put both on one cluster node."""

    def __init__(self, connection: Connection, hash_key: str, retention: Retention) -> None:
        super().__init__(connection, f"memory:audit:{{{hash_key}}}", retention)
        self._keys = [self._key, hash_key]

    async def set_field(self, field: str, value: str, event: AuditEvent) -> None:
        await self._run(_SET_AND_APPEND, self._keys, field, value, entry_of(event))

    async def delete_field(self, field: str, event: AuditEvent) -> None:
        await self._run(_DELETE_AND_APPEND, self._keys, field, "", entry_of(event))


async def read_outbox(graph: GroupGraph) -> list[str]:
    """Return the entries of the group's last audited commit, which that commit itself wrote."""
    rows = await graph.read(f"MATCH (g:MemoryGroup) RETURN g.{_OUTBOX}")
    return list(rows[0][0] or ()) if rows else []


def replace_outbox(plan: Plan, entries: list[str]) -> None:
    plan.group_update[_OUTBOX] = entries


def planned_outbox(plan: Plan) -> list[str]:
    entries = plan.group_update.get(_OUTBOX)
    return entries if isinstance(entries, list) else []
