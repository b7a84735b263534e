"""This module stores the small values that every replica must agree on."""

import secrets

from app.store.redis.connection import Connection

_CURSOR_SECRET = "memory:cursor-secret"
# Begins a script that may write a few bytes to a server that is out of memory, so that reads go on.
ALLOW_OOM = "#!lua flags=allow-oom\n"
_SET_ONCE = ALLOW_OOM + "redis.call('SET', KEYS[1], ARGV[1], 'NX')"
_COUNT = (
    ALLOW_OOM
    + "local n = redis.call('INCRBY', KEYS[1], ARGV[1]) redis.call('EXPIRE', KEYS[1], ARGV[2]) return n"
)


async def cursor_secret(connection: Connection) -> bytes:
    while (secret := await connection.call("GET", _CURSOR_SECRET)) is None:
        await connection.call_durably("EVAL", _SET_ONCE, 1, _CURSOR_SECRET, secrets.token_hex(32))
    return str(secret).encode()


async def count_requests(connection: Connection, window: str, amount: int, ttl_seconds: int) -> int:
    """Add to a rate window's count, and return the new total."""
    return int(await connection.call("EVAL", _COUNT, 1, f"memory:rate:{window}", amount, ttl_seconds))
