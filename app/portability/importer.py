"""Restores an export into a group that holds nothing: all of it, or none."""

from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, replace

from app.access.audit import GroupAudit
from app.domain.export_format import Header
from app.domain.model.errors import Conflict
from app.domain.model.policy import Policy
from app.domain.model.scope import Scope
from app.portability import checks
from app.portability.lines import refusal
from app.portability.loader import Loader
from app.portability.reader import ExportReader
from app.providers.embedder import Embedder
from app.store.graph import schema
from app.store.graph.client import GroupState
from app.store.graph.groups import Groups, new_state, save_policy
from app.store.keyspace.wakeups import Delivery
from app.store.transfer import staging
from app.store.transfer.bulk_writer import BulkWriter

_OCCUPIED = (
    "This group already holds data, and an import never overwrites or merges. "
    "Import into another group, or erase this one first with DELETE /v1/group."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    group_id: str
    episode_count: int
    entity_count: int
    fact_count: int
    job_count: int
    reembedded: bool


class Importer:
    def __init__(
        self,
        groups: Groups,
        delivery: Delivery,
        embedder: Embedder,
        audit: GroupAudit,
        job_kinds: Collection[str],
        max_line_bytes: int,
    ) -> None:
        self._groups = groups
        self._delivery = delivery
        self._embedder = embedder
        self._audit = audit
        self._job_kinds = job_kinds
        self._max_line_bytes = max_line_bytes

    async def restore(self, scope: Scope, chunks: AsyncIterator[bytes]) -> Imported:
        reader = ExportReader(chunks, self._max_line_bytes)
        header = await reader.header()
        for fault in checks.header_faults(header):
            raise refusal(1, fault)
        if await self._groups.holds_data(scope):
            # Nobody should be told to erase a group for the sake of a file that is cut off.
            async for _ in reader.batches():
                pass
            raise Conflict(_OCCUPIED)
        state = self._first_state(header)
        async with staging.staged(self._groups.connection, scope, state) as graph:
            loader = Loader(BulkWriter(graph), header, self._embedder, self._job_kinds)
            async for batch in reader.batches():
                await loader.add(batch)
            await loader.finish()
            policy = (await self._groups.own_policy(scope)).over(header.policy)
            # The file's own limit is no bar: its group may have passed it, or had it lowered.
            target = await self._groups.policy_in_force(scope)
            target.require_room(0, reader.counts["fact"])
            if reader.counts.total() or policy != Policy():
                await save_policy(graph, policy)
                async with self._audit.around_import(scope):
                    if not await self._groups.install(scope, graph.name):
                        raise Conflict(_OCCUPIED)
        await self._delivery.wake(scope.group_id)
        return Imported(
            group_id=scope.group_id,
            episode_count=reader.counts["episode"],
            entity_count=reader.counts["entity"],
            fact_count=reader.counts["fact"],
            job_count=reader.counts["job"],
            reembedded=loader.reembeds,
        )

    def _first_state(self, header: Header) -> GroupState:
        return replace(
            new_state(self._embedder),
            grown=max(header.next_fact_seq, header.next_job_seq) > schema.SMALL_GROUP_LIMIT,
            next_fact_seq=header.next_fact_seq,
            next_entity_seq=header.next_entity_seq,
            next_job_seq=header.next_job_seq,
        )
