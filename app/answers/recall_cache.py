"""Remembers which facts a recall chose. It holds no text, so a deletion has nothing to erase here."""

import time
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import orjson
from cachetools import LRUCache

from app.domain.model.scope import Scope
from app.store.graph.client import GroupGraph


class Choice(NamedTuple):
    group_id: str
    seq: int
    similarity: float
    score: float


class Choices(NamedTuple):
    facts: Sequence[Choice]
    rules_omitted: int


def cache_key(scopes: Sequence[Scope], graphs: Sequence[GroupGraph], request: object) -> bytes:
    """Any commit to one of the groups, on any replica, gives a new key.

    Callers share no entries, or a hit would tell one what another had asked.
    """
    callers = [(scope.group_id, scope.credential.agent_id, scope.credential.user_id) for scope in scopes]
    return blake2b(orjson.dumps([callers, [graph.version for graph in graphs], request])).digest()


class RecallCache:
    def __init__(self, max_entries: int) -> None:
        self._entries: LRUCache[bytes, tuple[float, Choices]] = LRUCache(max_entries)

    def get(self, key: bytes, max_age_seconds: float) -> Choices | None:
        entry = self._entries.get(key)
        if entry is None or time.monotonic() - entry[0] >= max_age_seconds:
            return None
        return entry[1]

    def put(self, key: bytes, choices: Choices) -> None:
        self._entries[key] = (time.monotonic(), choices)
