"""This module checks whether a FalkorDB server is set up to keep memory safely."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any

from app.domain.diagnostics import Finding
from app.domain.model.errors import BackendUnavailable
from app.store.graph.client import MAX_ROWS
from app.store.redis.connection import CommandRefused

type Ask = Callable[..., Awaitable[Any]]

_TESTED_VERSION = (4, 22, 1)
_NEARLY_FULL = 0.8
_ENOUGH_QUEUED_QUERIES = 256
_ENOUGH_QUERY_BYTES = 512 * 2**20
_SMALL_NODE_BUFFER = 128


async def inspect_server(ask: Ask, read_seconds: float, write_seconds: float) -> list[Finding]:
    """Report on one server's version and options. The seconds are this service's own time limits."""
    info = await ask("INFO")
    if (modules := await _if_allowed(ask, "MODULE", "LIST")) is not None:
        versions = {module["name"]: module["ver"] for module in map(_pairs, modules)}
        if "graph" not in versions:
            return [Finding.failure("The server has no FalkorDB module.", "Use FalkorDB, not plain Redis.")]
        found = [_version(int(versions["graph"]), info["redis_version"])]
    else:
        found = [_unreadable("MODULE LIST")]
    found += _memory(info)
    sync = await _if_allowed(ask, "CONFIG", "GET", "appendfsync")
    found.append(_log(info, sync[1] if sync else None))
    if (options := await _if_allowed(ask, "GRAPH.CONFIG", "GET", "*")) is None:
        return [*found, _unreadable("GRAPH.CONFIG GET")]
    faults = [*_timeouts(dict(options), read_seconds, write_seconds), *_limits(dict(options))]
    return found + (faults or [Finding.ok("Its limits fit, and it keeps no copies of queries.")])


async def _if_allowed(ask: Ask, *command: str) -> Any:
    """Return the reply, or None if the command is withheld, as it often is on a hosted server."""
    try:
        return await ask(*command)
    except (BackendUnavailable, CommandRefused):
        return None


def _pairs(flat: list[Any]) -> dict[str, Any]:
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _unreadable(command: str) -> Finding:
    return Finding.warning(
        f"The server does not answer {command}.", "Compare its configuration with docs/operations.md."
    )


def _version(number: int, redis_version: str) -> Finding:
    version = (number // 10_000, number // 100 % 100, number % 100)
    shown, tested = (".".join(map(str, parts)) for parts in (version, _TESTED_VERSION))
    if version < _TESTED_VERSION:
        return Finding.warning(f"FalkorDB {shown} is older than any we tested.", f"Upgrade to {tested}.")
    return Finding.ok(f"FalkorDB {shown} on Redis {redis_version} answers.")


def _memory(info: Mapping[str, Any]) -> Iterator[Finding]:
    used, limit, policy = info["used_memory"], info.get("maxmemory", 0), info.get("maxmemory_policy")
    if policy == "noeviction":
        yield Finding.ok(f"It uses {used // 2**20} MiB, and evicts nothing.")
    else:
        yield Finding.failure(
            f"Its eviction policy is {policy}, so a full server would drop data without a word.",
            "Set `maxmemory-policy noeviction`.",
        )
    if limit and used > _NEARLY_FULL * limit:
        report = Finding.failure if used >= limit else Finding.warning
        yield report(
            f"It uses {used / limit:.0%} of its maxmemory.", "Raise maxmemory, or add cluster nodes."
        )


def _log(info: Mapping[str, Any], sync: str | None) -> Finding:
    if not info.get("aof_enabled"):
        return Finding.failure(
            "The append-only log is off, so a crash loses every write since the last snapshot.",
            "Run `CONFIG SET appendonly yes`, then put `appendonly yes` in the server's configuration.",
        )
    if "err" in (info["aof_last_write_status"], info["aof_last_bgrewrite_status"]):
        return Finding.failure("The append-only log cannot be written.", "Check the server's disk and log.")
    if sync is None:
        return _unreadable("CONFIG GET appendfsync")
    if sync != "always":
        return Finding.warning(
            f"appendfsync is {sync}, so a power cut can lose episodes that got a 202.",
            "Set `appendfsync always`, unless replicas cover that.",
        )
    return Finding.ok("The append-only log is on, and synced on every write.")


def _timeouts(options: Mapping[str, Any], read_seconds: float, write_seconds: float) -> Iterator[Finding]:
    """Check TIMEOUT_MAX, which caps the timeout that each query brings. TIMEOUT_DEFAULT has no say."""
    most = options.get("TIMEOUT_MAX", 0)
    if 0 < most < max(read_seconds, write_seconds) * 1000:
        report = Finding.failure if most < read_seconds * 1000 else Finding.warning
        yield report(
            f"TIMEOUT_MAX is {most} ms, which cuts off queries that the service would wait for.",
            f"Raise TIMEOUT_MAX to {max(read_seconds, write_seconds) * 1000:.0f}.",
        )


def _limits(options: Mapping[str, Any]) -> Iterator[Finding]:
    if 0 <= (rows := options.get("RESULTSET_SIZE", -1)) <= MAX_ROWS:
        yield Finding.failure(
            f"RESULTSET_SIZE is {rows}, which cuts replies without a word.", "Set it to 10000 or more."
        )
    if (queued := options.get("MAX_QUEUED_QUERIES", _ENOUGH_QUEUED_QUERIES)) < _ENOUGH_QUEUED_QUERIES:
        yield Finding.warning(
            f"MAX_QUEUED_QUERIES is {queued}, so bursts can get a 503.",
            f"Set it to {_ENOUGH_QUEUED_QUERIES} or more.",
        )
    if 0 < (capacity := options.get("QUERY_MEM_CAPACITY", 0)) < _ENOUGH_QUERY_BYTES:
        yield Finding.warning(
            f"QUERY_MEM_CAPACITY is {capacity} bytes, which a large commit can exceed.",
            f"Set it to {_ENOUGH_QUERY_BYTES} or more, or to 0.",
        )
    if (buffer := options.get("NODE_CREATION_BUFFER", 0)) > _SMALL_NODE_BUFFER:
        yield Finding.warning(
            f"NODE_CREATION_BUFFER is {buffer}, which wastes memory on every small group.",
            f"Load the module with `NODE_CREATION_BUFFER {_SMALL_NODE_BUFFER}`.",
        )
    if options.get("CMD_INFO") not in (None, 0, "no"):
        yield Finding.warning(
            "CMD_INFO is on, so queries and tenant text are copied to streams that deletion does not reach.",
            "Load the module with `CMD_INFO no`, and delete the telemetry{...} keys.",
        )
