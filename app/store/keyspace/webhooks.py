"""This module stores webhooks. They live outside the graph, so no export holds a secret."""

from app.domain.model.changes import Webhook
from app.domain.model.scope import Scope
from app.store.graph.codec import Json
from app.store.redis.connection import Connection
from app.store.redis.shared_values import ALLOW_OOM

_WEBHOOK = Json(Webhook)
# The ids of the groups that have webhooks. The braces put it on one cluster node with all their hashes.
_REGISTRY = "memory:{webhooks}"
_ADD = """
if #redis.call('HGETALL', KEYS[1]) >= 2 * ARGV[4] then return 0 end
redis.call('SADD', KEYS[2], ARGV[1])
return redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])"""
_UPDATE = f"""{ALLOW_OOM}
if redis.call('HEXISTS', KEYS[1], ARGV[2]) == 1 then redis.call('HSET', KEYS[1], ARGV[2], ARGV[3]) end
return 1"""
_REMOVE = f"""{ALLOW_OOM}
local removed = redis.call('HDEL', KEYS[1], ARGV[2])
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('SREM', KEYS[2], ARGV[1]) end
return removed"""
_REMOVE_ALL = f"{ALLOW_OOM}redis.call('SREM', KEYS[2], ARGV[1]) return redis.call('DEL', KEYS[1])"


class WebhookStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def add(self, scope: Scope, webhook: Webhook, most: int) -> bool:
        """Store a webhook. Return False if the group already has `most`."""
        return await self._run(_ADD, scope, webhook.uuid, _WEBHOOK.dump(webhook), most)

    async def update(self, scope: Scope, webhook: Webhook) -> None:
        """Store a webhook's progress, unless it has been deleted."""
        await self._run(_UPDATE, scope, webhook.uuid, _WEBHOOK.dump(webhook))

    async def remove(self, scope: Scope, uuid: str) -> bool:
        return await self._run(_REMOVE, scope, uuid)

    async def remove_all(self, scope: Scope) -> None:
        await self._run(_REMOVE_ALL, scope)

    async def get(self, scope: Scope, uuid: str) -> Webhook | None:
        stored = await self._connection.call("HGET", _key(scope), uuid)
        return None if stored is None else _WEBHOOK.load(stored)

    async def of_group(self, scope: Scope) -> list[Webhook]:
        stored = await self._connection.call("HGETALL", _key(scope))
        return list(map(_WEBHOOK.load, stored.values()))

    async def has_any(self, scope: Scope) -> bool:
        return bool(await self._connection.call("EXISTS", _key(scope)))

    async def group_ids(self) -> set[str]:
        return set(await self._connection.call("SMEMBERS", _REGISTRY))

    async def _run(self, script: str, scope: Scope, *arguments: str | int) -> bool:
        keys = (_key(scope), _REGISTRY)
        return bool(await self._connection.call_durably("EVAL", script, 2, *keys, scope.group_id, *arguments))


def _key(scope: Scope) -> str:
    return f"{_REGISTRY}:{scope.group_id}"
