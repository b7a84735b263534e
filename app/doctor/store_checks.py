"""This module checks the store and its groups."""

import asyncio
import os
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.access.scopes import service_scope
from app.domain.diagnostics import Finding
from app.domain.model.errors import BackendUnavailable, Conflict, StartupError
from app.domain.model.vectors import EmbedderIdentity
from app.settings.loading import Settings
from app.store.graph.groups import Groups
from app.store.graph.health_checks import inspect_server
from app.store.redis.connection import CommandRefused, Connection
from app.store.redis.errors import WarmingUp
from app.wiring.store import open_store

_SHOWN_GROUPS = 5
_LOAD_POLL_SECONDS = 0.2


async def check_store(settings: Settings, embedder: EmbedderIdentity | None) -> AsyncIterator[Finding]:
    async with AsyncExitStack() as stack:
        try:
            connection = await open_store(_sparing_data_dir(settings, stack), stack, may_attach=True)
            async for finding in _check_servers(connection):
                yield finding
            groups = Groups(connection)
            await _wait_for_data(groups)
            async for finding in _check_groups(groups, embedder):
                yield finding
        except StartupError as error:
            yield Finding.failure(str(error), "The service will not start until this is mended.")
        except BackendUnavailable as error:
            yield Finding.failure(error.detail, _where_to_look(settings))
        except CommandRefused:
            yield Finding.failure(
                "The store refused a command that the service needs.", _where_to_look(settings)
            )


def _where_to_look(settings: Settings) -> str:
    if settings.falkordb_url is None:
        return f"See {settings.data_dir / 'falkordb.log'}. A large store needs minutes after a start."
    return "Check the server, and the host, port, password and TLS scheme in MEMORY_FALKORDB_URL."


def _sparing_data_dir(settings: Settings, stack: AsyncExitStack) -> Settings:
    """Use a temporary folder before the first start, since the service may run as another user."""
    folder = settings.data_dir.resolve()
    if settings.falkordb_url is not None or (folder / "falkordb").exists():
        return settings
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise StartupError(f"MEMORY_DATA_DIR: cannot write to {folder}.")
    return settings.model_copy(update={"data_dir": Path(stack.enter_context(tempfile.TemporaryDirectory()))})


async def _check_servers(connection: Connection) -> AsyncIterator[Finding]:
    addresses = await connection.primaries()
    for address in addresses:
        async for finding in _check_server(connection, address):
            yield replace(finding, message=f"{address}: {finding.message}") if len(addresses) > 1 else finding


async def _check_server(connection: Connection, address: str) -> AsyncIterator[Finding]:
    with suppress(WarmingUp):  # A server that is loading its data cannot be asked this.
        if rules := await connection.missing_acl_rules(address):
            yield Finding.failure(
                "Its user is denied commands, keys (~) or channels (&) that the service needs.",
                f"Add these rules to the user's ACL: {' '.join(rules)}",
            )
    limits = (connection.read_timeout_seconds, connection.write_timeout_seconds)
    for finding in await inspect_server(partial(connection.call_primary, address), *limits):
        yield finding


async def _wait_for_data(groups: Groups) -> None:
    """Wait until a server that has just started has loaded its log and built its indexes."""
    deadline = asyncio.get_running_loop().time() + groups.connection.write_timeout_seconds
    while True:
        try:
            return await groups.require_ready()
        except WarmingUp:
            if asyncio.get_running_loop().time() > deadline:
                raise
        await asyncio.sleep(_LOAD_POLL_SECONDS)


async def _check_groups(groups: Groups, embedder: EmbedderIdentity | None) -> AsyncIterator[Finding]:
    group_ids = sorted(await groups.group_ids())
    by_trouble = defaultdict(list)
    for group_id in group_ids:
        try:
            if (graph := await groups.open(service_scope(group_id))) and embedder:
                graph.require_embedder(embedder)
        except Conflict as error:
            by_trouble[error.detail].append(group_id)
    for trouble, troubled in by_trouble.items():
        more = f" and {len(troubled) - _SHOWN_GROUPS} more" if len(troubled) > _SHOWN_GROUPS else ""
        yield Finding.failure(f"Cannot be served: {', '.join(troubled[:_SHOWN_GROUPS])}{more}.", trouble)
    if not by_trouble:
        yield Finding.ok(f"Groups: {len(group_ids)}{', all written with this embedder' if embedder else ''}.")
