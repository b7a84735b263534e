"""Finds which of the commands, keys and channels that the service needs its user is denied."""

from collections.abc import Iterable

from redis import exceptions
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection

from app.store.redis.errors import translated
from app.store.redis.server import CLIENT_OPTIONS

# Ours, those that our scripts call, and pydocket's, as an ACL rule names them. MULTI and EXEC are needed
# too, and must stay out of this list: probing EXEC would end the transaction and let the rest run.
NEEDED_COMMANDS = (
    *("graph.query", "graph.ro_query", "graph.delete", "graph.config"),
    *("info", "time", "wait", "eval", "evalsha", "script|load"),
    *("get", "set", "incr", "incrby", "del", "exists", "renamenx", "expire", "pexpire", "pexpireat", "pttl"),
    *("hget", "hmget", "hgetall", "hexists", "hset", "hsetnx", "hincrby", "hdel"),
    *("llen", "lrange", "rpush", "lrem", "ltrim", "smembers", "sadd", "srem"),
    *("zadd", "zcard", "zcount", "zscore", "zinter", "zrange", "zrangebyscore", "zrevrangebylex"),
    *("zrem", "zremrangebylex", "zremrangebyrank", "zremrangebyscore"),
    *(
        "xadd",
        "xlen",
        "xrange",
        "xread",
        "xreadgroup",
        "xgroup|create",
        "xack",
        "xdel",
        "xclaim",
        "xautoclaim",
    ),
    *("publish", "subscribe", "psubscribe"),
)
_PROBE = "memory:probe"
_MOST_ARGUMENTS = 6


async def missing_rules(url: str) -> list[str]:
    """Return the ACL rules that the user lacks, such as `+eval` or `&*`.

    Nothing is run. The server checks each command as it joins a transaction, which is then abandoned.
    """
    link = ConnectionPool.from_url(url, **CLIENT_OPTIONS).make_connection()  # type: ignore[no-untyped-call]
    with translated():
        try:
            for command in ("multi", "exec", "multi"):
                if await _refusal(link, [command]):
                    return [f"+{command}"]
            missing = [f"+{command}" for command in NEEDED_COMMANDS if await _is_denied(link, command)]
            # A group's key is its id, so no narrower pattern will do.
            if "access a key" in await _refusal(link, ["DEL", "any-group", _PROBE]):
                missing.append("~*")
            if "+psubscribe" in missing or "access a channel" in await _refusal(link, ["PSUBSCRIBE", _PROBE]):
                missing.append("&*")
            return missing
        finally:
            await link.disconnect()


async def _is_denied(link: AbstractConnection, command: str) -> bool:
    """Return whether the server denies a command.

    The number of arguments is checked before the permission, so it is raised until it fits.
    """
    for count in range(_MOST_ARGUMENTS + 1):
        refusal = await _refusal(link, [*command.split("|"), *[_PROBE] * count])
        if "wrong number of arguments" not in refusal:
            break
    return "no permissions to run" in refusal


async def _refusal(link: AbstractConnection, command: Iterable[str]) -> str:
    await link.send_command(*command)
    try:
        await link.read_response()
    except exceptions.ResponseError as error:
        return str(error)
    return ""
