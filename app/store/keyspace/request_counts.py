"""This module counts the requests of each group in memory, and adds them to the store now and then."""

from collections import Counter
from collections.abc import Mapping
from itertools import batched

import orjson

from app.domain.model.scope import Scope
from app.store.graph.groups import Groups

_KEY = "memory:requests"
_ADD = "for field, count in pairs(cjson.decode(ARGV[1])) do redis.call('HINCRBY', KEYS[1], field, count) end"
_FIELDS_PER_SCRIPT = 1_000


class RequestCounts:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self._unsaved: Counter[tuple[str, bool]] = Counter()

    def count(self, used: Mapping[str, bool]) -> None:
        """Count one request. `used` says for each of its groups whether it asked for more than `read`."""
        for pair in used.items():
            self._unsaved[pair] += 1

    async def of(self, scope: Scope) -> tuple[int, int]:
        """Return the group's reads and writes."""
        pairs = _pairs(scope)
        saved = await self._groups.connection.call("HMGET", _KEY, *map(_field, pairs))
        reads, writes = (int(n or 0) + self._unsaved[pair] for n, pair in zip(saved, pairs, strict=True))
        return reads, writes

    async def save(self) -> None:
        """Add this process's counts to the store. A group that does not exist gets none."""
        unsaved, self._unsaved = self._unsaved, Counter()
        for pairs in batched(unsaved, _FIELDS_PER_SCRIPT):
            known = await self._groups.registered([group_id for group_id, _ in pairs])
            if counts := {_field(pair): unsaved[pair] for pair in pairs if pair[0] in known}:
                await self._groups.connection.call("EVAL", _ADD, 1, _KEY, orjson.dumps(counts).decode())

    async def clear(self, scope: Scope) -> None:
        for pair in _pairs(scope):
            del self._unsaved[pair]
        await self._groups.connection.call("HDEL", _KEY, *map(_field, _pairs(scope)))


def _pairs(scope: Scope) -> list[tuple[str, bool]]:
    return [(scope.group_id, False), (scope.group_id, True)]


def _field(pair: tuple[str, bool]) -> str:
    return f"{pair[0]}:{'writes' if pair[1] else 'reads'}"
