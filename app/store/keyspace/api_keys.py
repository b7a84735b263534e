"""This module stores API keys by the hash of their secret."""

from app.domain.model.api_keys import ApiKey
from app.domain.rules.audit import AuditEvent
from app.store.graph.codec import Json
from app.store.keyspace.audit import HashTrail, Retention
from app.store.redis.connection import Connection

_KEYS = "memory:keys"
_KEY = Json(ApiKey)


class KeyStore:
    def __init__(self, connection: Connection, retention: Retention) -> None:
        self._connection = connection
        self.trail = HashTrail(connection, _KEYS, retention)

    async def add(self, secret_hash: str, key: ApiKey, event: AuditEvent) -> None:
        await self.trail.set_field(secret_hash, _KEY.dump(key), event)

    async def find(self, secret_hash: str) -> ApiKey | None:
        record = await self._connection.call("HGET", _KEYS, secret_hash)
        return None if record is None else _KEY.load(record)

    async def by_hash(self) -> dict[str, ApiKey]:
        records = await self._connection.call("HGETALL", _KEYS)
        return {secret_hash: _KEY.load(record) for secret_hash, record in records.items()}

    async def remove(self, secret_hash: str, event: AuditEvent) -> None:
        await self.trail.delete_field(secret_hash, event)
