"""This module takes over a graph that stock Graphiti wrote, in place.

Each batch is one statement that also marks its elements, so a second run goes on where the first stopped.
The group answers 409 until the last step.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from app.domain.model.errors import Conflict, NotFound
from app.domain.model.records import Episode
from app.domain.model.scope import Scope
from app.portability import stock_records
from app.portability.progress import Progress
from app.portability.reembedder import Reembedder
from app.providers.embedder import Embedder
from app.store.graph import schema
from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.groups import Groups, create_state, new_state
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS, Kind
from app.store.records import entities, episodes
from app.store.redis.leases import lease
from app.store.transfer import adoption, migration
from app.store.transfer.adoption import COMMUNITIES, Element
from app.store.transfer.bulk_writer import BulkWriter

_BATCH = 200
_STOCK_EMBEDDER = "of stock Graphiti"  # A graph does not say which it was, so every text is embedded again.

type _Adoption = Callable[[BulkWriter, Sequence[Element]], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Adopter:
    groups: Groups
    embedder: Embedder
    progress: Progress

    async def adopt(self, scope: Scope) -> GroupState | None:
        """Adopt the group and return its state, or None if it is ours already."""
        async with lease(self.groups.connection, f"adoption:{scope.group_id}"):
            graph = await self.groups.open_in_any_format(scope)
            if graph is None:
                graph = await self._begin(scope)
            elif graph.state.format != schema.BEING_ADOPTED:
                return None
            else:  # An earlier release may have begun it.
                await migration.migrate(graph)
                graph = await self.groups.reopen(scope)
            await self._adopt_records(BulkWriter(graph))
            await Reembedder(self.groups, self.embedder, self.progress).replace_vectors(scope, 0)
            await self.groups.note_activity(scope)
            writer = BulkWriter(await self.groups.reopen(scope))
            await writer.commit([], {"format": schema.FORMAT_VERSION})
            return writer.graph.state

    async def _begin(self, scope: Scope) -> GroupGraph:
        client, name = self.groups.client, scope.group_id
        within = await adoption.group_ids_within(client, name)
        if within is None:
            raise NotFound("The store has no graph of that name with Graphiti's entities or episodes.")
        if len(within) > 1:
            raise Conflict(
                f"This graph holds several group ids ({', '.join(within)}). Adopting it would let each "
                "read the others' facts. Give each its own graph first. Nothing was changed."
            )
        self.progress("Repairing indexes", 0, 1)
        await adoption.repair_indexes(client, name)
        await adoption.make_unique(client, name)
        state = replace(new_state(self.embedder), format=schema.BEING_ADOPTED, embedder=_STOCK_EMBEDDER)
        await create_state(client, name, state)
        self.progress("Repairing indexes", 1, 1)
        return await self.groups.reopen(scope)

    async def _adopt_records(self, writer: BulkWriter) -> None:
        graph = writer.graph
        record_count = max(await adoption.count(graph, FACTS), await adoption.count(graph, EPISODES))
        if record_count > schema.SMALL_GROUP_LIMIT:
            await schema.build_indexes(graph.client, graph.group_id, schema.GROWTH_INDEXES)
            await writer.commit([], {"grown": True})
        stages: dict[str, tuple[Kind, _Adoption]] = {
            "Adopting episodes": (EPISODES, _adopt_episodes),
            "Adopting entities": (ENTITIES, _adopt_entities),
            "Adopting facts": (FACTS, _adopt_facts),
            "Adopting communities": (COMMUNITIES, _adopt_communities),
        }
        for stage, (kind, adopt) in stages.items():
            uuids = await adoption.unadopted(graph, kind)
            for number, batch in enumerate(batched(uuids, _BATCH)):
                self.progress(stage, number * _BATCH, len(uuids))
                await adopt(writer, await adoption.elements(graph, kind, batch))
            self.progress(stage, len(uuids), len(uuids))


async def _adopt_episodes(writer: BulkWriter, elements: Sequence[Element]) -> None:
    """Adopt episodes with empty lists of facts, since stock's also name those that an episode only ended."""
    draft, first = writer.new_draft(), writer.graph.state.next_job_seq
    adopted = [(item, stock_records.episode(draft, item, seq)) for seq, item in enumerate(elements, first)]
    await adoption.commit_episodes(writer, adopted)


async def _adopt_entities(writer: BulkWriter, elements: Sequence[Element]) -> None:
    draft = writer.new_draft()
    adopted = [(item, draft.put_entity(stock_records.entity(draft, item))) for item in elements]
    await adoption.commit_entities(writer, draft, adopted)


async def _adopt_facts(writer: BulkWriter, elements: Sequence[Element]) -> None:
    graph, draft = writer.graph, writer.new_draft()
    draft.load_entities(await entities.by_uuid(graph, (uuid for item in elements for uuid in item.extra)))
    cited = (uuid for item in elements for uuid in stock_records.cited_episodes(item))
    stored = {episode.uuid: episode for episode in await episodes.by_uuid(graph, cited)}
    stand_ins: list[Episode] = []
    adopted = []
    for element in elements:
        sources = [stored[uuid] for uuid in stock_records.cited_episodes(element) if uuid in stored]
        if not sources:
            sources = [
                stock_records.stand_in_episode(draft, element, graph.state.next_job_seq + len(stand_ins))
            ]
            stand_ins += sources
        fact = stock_records.fact(draft, element, sources)
        draft.put_fact(fact)
        adopted.append((element, fact))
    await adoption.commit_facts(writer, draft, adopted, stand_ins)


async def _adopt_communities(writer: BulkWriter, elements: Sequence[Element]) -> None:
    draft, first = writer.new_draft(), await adoption.adopted_count(writer.graph, COMMUNITIES)
    adopted = [(item, stock_records.community(draft, item, n)) for n, item in enumerate(elements, first)]
    await adoption.commit_communities(writer, adopted)
