"""This module streams a group as it was at one moment."""

import asyncio
import hashlib
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import IO, Any

import orjson

from app.domain import export_format
from app.domain.export_format import Closing, Header
from app.domain.model.clock import utc_now
from app.domain.model.errors import BackendUnavailable
from app.domain.model.policy import Policy
from app.domain.model.scope import Scope
from app.domain.model.vectors import EmbedderIdentity, Vector
from app.portability import lines
from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.groups import Groups, new_state
from app.store.redis.connection import unavailable
from app.store.transfer import snapshot
from app.store.write.export_lock import ExportLock

# Commits that were already under way when the hold began can still spoil a copy.
_HELD_ATTEMPTS = 10


class _GroupChanged(Exception):
    pass


class Exporter:
    def __init__(self, groups: Groups, hold: ExportLock, embedder: EmbedderIdentity) -> None:
        self._groups = groups
        self._hold = hold
        self._embedder = embedder

    async def export(self, scope: Scope) -> AsyncIterator[bytes]:
        """Copies the records to a nameless file first, so a slow reader holds up no writer."""
        policy = await self._groups.own_policy(scope)
        try:
            with ExitStack() as on_failure:
                spool = on_failure.enter_context(tempfile.TemporaryFile())
                graph = await self._snapshot(scope, spool)
                on_failure.pop_all()
        except OSError as error:
            raise BackendUnavailable(
                f"An export needs room in the service's temporary folder, TMPDIR ({error.strerror})."
            ) from None
        header = _header(scope, graph.state if graph else new_state(self._embedder), policy)
        return _stream(graph, header, spool)

    async def _snapshot(self, scope: Scope, spool: IO[bytes]) -> GroupGraph | None:
        """Holds the group's commits only once one has got in the way."""
        try:
            return await self._copy(scope, spool)
        except _GroupChanged:
            async with self._hold.on(scope.group_id):
                for _ in range(_HELD_ATTEMPTS):
                    with suppress(_GroupChanged):
                        return await self._copy(scope, spool)
        raise unavailable("is busy with changes to this group")

    async def _copy(self, scope: Scope, spool: IO[bytes]) -> GroupGraph | None:
        spool.seek(0)
        spool.truncate()
        graph = await self._groups.open(scope)
        if graph is not None:
            copied: Counter[str] = Counter()
            async for window in snapshot.undecoded(graph):
                copied[window[0]] += len(window[1])
                await asyncio.to_thread(spool.write, orjson.dumps(window, option=orjson.OPT_APPEND_NEWLINE))
                await self._require_unchanged(graph)
            await self._require_unchanged(graph)
            if (copied["entity"], copied["fact"]) != (graph.state.entity_count, graph.state.fact_count):
                raise unavailable("has an index that lacks some of this group's records")
        spool.seek(0)
        return graph

    async def _require_unchanged(self, graph: GroupGraph) -> None:
        if not await self._groups.is_current(graph):
            raise _GroupChanged


def _header(scope: Scope, state: GroupState, policy: Policy) -> Header:
    return Header(
        format=export_format.FORMAT_NAME,
        version=export_format.FORMAT_VERSION,
        group_id=scope.group_id,
        exported_at=utc_now(),
        embedder=state.embedder,
        dimension=state.dimension,
        next_job_seq=state.next_job_seq,
        next_entity_seq=state.next_entity_seq,
        next_fact_seq=state.next_fact_seq,
        policy=policy,
    )


async def _stream(graph: GroupGraph | None, header: Header, spool: IO[bytes]) -> AsyncIterator[bytes]:
    counts = Counter(dict.fromkeys(export_format.SECTIONS, 0))
    with spool:
        chunk = lines.dump(header)
        checksum = hashlib.sha256(chunk)
        yield chunk
        while graph is not None and (window := await asyncio.to_thread(spool.readline)):
            section, rows = orjson.loads(window)
            entries = await asyncio.to_thread(snapshot.decoded, section, rows)
            vectors = await snapshot.vectors(graph, entries)
            chunk = await asyncio.to_thread(_dump_all, entries, vectors)
            counts[section] += len(entries)
            checksum.update(chunk)
            yield chunk
    yield lines.dump(Closing(counts=dict(counts), sha256=checksum.hexdigest()))


def _dump_all(entries: list[Any], vectors: list[Vector | None]) -> bytes:
    return b"".join(
        lines.dump(entry if vector is None else replace(entry, vector=lines.dump_vector(vector)))
        for entry, vector in zip(entries, vectors, strict=True)
    )
