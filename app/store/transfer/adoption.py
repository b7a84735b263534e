"""This module reads a graph as stock Graphiti wrote it, and makes the changes that turn it into ours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.domain.export_format import StoredCommunity
from app.domain.model.records import Entity, Episode
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft
from app.domain.rules.entity_stats import Pair
from app.store.graph import lookup, schema
from app.store.graph.client import GraphClient, GroupGraph
from app.store.graph.codec import Properties, entity_properties, fact_properties, numbered_episode_properties
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS, Kind
from app.store.graph.statement import Step
from app.store.graph.wire import rows_of
from app.store.transfer import foreign_attributes, snapshot
from app.store.transfer.bulk_writer import BulkWriter
from app.store.write import draft_steps

COMMUNITIES = Kind("(n:Community)", "", "")
_KINDS = (EPISODES, ENTITIES, FACTS, COMMUNITIES)
_INDEXED = ("Entity", "Episodic", "Community", "RELATES_TO")
_VECTORS = ["name_embedding", "fact_embedding"]
_STORABLE = "['String', 'Integer', 'Float', 'Boolean', 'List']"
_PROPERTIES = (
    f"[key IN keys(n) WHERE typeOf(n[key]) IN {_STORABLE} AND NOT key IN {_VECTORS} | [key, n[key]]]"
)
_EXTRA = {
    EPISODES: "[]",
    ENTITIES: "labels(n)",
    COMMUNITIES: "[]",
    FACTS: "[startNode(n).uuid, endNode(n).uuid]",
}
# Where a value of stock's goes when one of ours takes its place.
_KEPT_PREFIX = "stock_"


@dataclass(frozen=True, slots=True)
class Element:
    properties: dict[str, Any]
    extra: list[str]  # An entity's labels, or the uuids of a fact's endpoints.

    @property
    def uuid(self) -> str:
        return str(self.properties["uuid"])


# Each of stock's elements, with the record that was made of it.
type Adopted[T] = Sequence[tuple[Element, T]]


async def group_ids_within(client: GraphClient, name: str) -> list[str] | None:
    """Return the group ids in a graph, or None if it has none of Graphiti's records.

    It filters on no property, which could crash the server.
    """
    found: list[str | None] = []
    for kind in _KINDS:
        query = f"MATCH {kind.pattern} RETURN DISTINCT toStringOrNull(n.group_id) LIMIT 10"
        found += [group_id for (group_id,) in rows_of(await client.read_unchecked(name, query, {}))]
    return sorted({group_id for group_id in found if group_id is not None}) if found else None


async def repair_indexes(client: GraphClient, name: str) -> None:
    """Replace stock's indexes with ours.

    A label keeps its stop words, which crash the server, until all of its indexes are dropped.
    """
    await schema.drop_indexes(client, name, _INDEXED)
    await schema.build_indexes(client, name, schema.BASE_INDEXES)


async def make_unique(client: GraphClient, name: str) -> None:
    """Give each element a uuid of its own.

    Stock saves a fact again, under the same uuid, when its endpoints change. The later one gets its own.
    """
    statements = [
        f"MATCH {kind.pattern} WITH n ORDER BY ID(n) WITH n.uuid AS uuid, collect(n) AS twins"
        " UNWIND CASE WHEN typeOf(uuid) = 'String' AND uuid <> '' AND trim(uuid) = uuid"
        " THEN twins[1..] ELSE twins END AS twin"
        f" SET twin.{_KEPT_PREFIX}uuid = uuid, twin.uuid = randomUUID()"
        for kind in _KINDS
    ]
    statements.append(
        "MATCH (p:Episodic)-[m:MENTIONS]->(n) WITH p, n, collect(m) AS twins"
        " UNWIND twins[1..] AS twin DELETE twin"
    )
    for statement in statements:
        await client.write(name, statement, {})


async def count(graph: GroupGraph, kind: Kind) -> int:
    return int((await graph.read(f"MATCH {kind.pattern} RETURN count(n.uuid)"))[0][0])


async def adopted_count(graph: GroupGraph, kind: Kind) -> int:
    return int((await graph.read(f"MATCH {kind.pattern} RETURN count(n.{foreign_attributes.NAMES})"))[0][0])


async def unadopted(graph: GroupGraph, kind: Kind) -> list[str]:
    """Return the uuids of the elements that are not adopted yet, oldest first.

    One collected row is never cut short.
    """
    pattern = "(:Entity)-[n:RELATES_TO]->(:Entity)" if kind is FACTS else kind.pattern
    query = (
        f"MATCH {pattern} WITH n WHERE n.{foreign_attributes.NAMES} IS NULL"
        " WITH n.uuid AS uuid ORDER BY n.created_at, ID(n) RETURN collect(uuid)"
    )
    return list((await graph.read(query))[0][0])


async def elements(graph: GroupGraph, kind: Kind, uuids: Sequence[str]) -> list[Element]:
    rows = await lookup.by_key(graph, kind, "uuid", uuids, f"{_PROPERTIES}, {_EXTRA[kind]}")
    return [Element(dict(properties), extra) for properties, extra in rows]


async def commit_episodes(writer: BulkWriter, adopted: Adopted[Episode]) -> None:
    overlays = [(element, numbered_episode_properties(episode)) for element, episode in adopted]
    next_seq = writer.graph.state.next_job_seq + len(adopted)
    await writer.commit(_overlay_steps(EPISODES, overlays), {"next_job_seq": next_seq})


async def commit_entities(writer: BulkWriter, draft: Draft, adopted: Adopted[Entity]) -> None:
    overlays = [(element, entity_properties(entity)) for element, entity in adopted]
    labels = draft_steps.extended_node_labels(writer.graph.state.node_labels, draft.entities.edits())
    update = {"next_entity_seq": draft.next_entity_seq, "node_labels": labels}
    await writer.commit_entities(draft, _overlay_steps(ENTITIES, overlays), update)


async def commit_facts(
    writer: BulkWriter, draft: Draft, adopted: Adopted[TrackedFact], stand_ins: Sequence[Episode]
) -> None:
    """Commit the facts, and create the episodes that stand in for their missing sources."""
    graph = writer.graph
    overlays = [(element, fact_properties(fact)) for element, fact in adopted]
    counts = await writer.recount(draft)
    counts = replace(counts, mentions=await _without_stored_mentions(graph, counts.mentions))
    steps = [_stand_in_step(stand_ins), *_overlay_steps(FACTS, overlays)]
    update = {"next_fact_seq": draft.next_fact_seq, "next_job_seq": graph.state.next_job_seq + len(stand_ins)}
    await writer.commit_facts(draft, counts, steps, update)


async def commit_communities(writer: BulkWriter, adopted: Adopted[StoredCommunity]) -> None:
    overlays = [(element, snapshot.community_properties(community)) for element, community in adopted]
    await writer.commit(_overlay_steps(COMMUNITIES, overlays))


async def _without_stored_mentions(graph: GroupGraph, mentions: Mapping[Pair, int]) -> dict[Pair, int]:
    query = (
        "UNWIND $keys AS pair MATCH (p:Episodic) WHERE p.uuid = pair[0] WITH pair, p"
        " MATCH (p)-[:MENTIONS]->(n) WHERE n.uuid = pair[1] RETURN pair"
    )
    stored = {tuple(pair) for (pair,) in await graph.read_each(query, mentions)}
    return {pair: sign for pair, sign in mentions.items() if pair not in stored}


def _stand_in_step(episodes: Sequence[Episode]) -> Step:
    rows = [numbered_episode_properties(episode) | {foreign_attributes.NAMES: []} for episode in episodes]
    return Step("CREATE (p:Episodic) SET p = row", rows)


def _overlay_steps(kind: Kind, overlays: Sequence[tuple[Element, Properties]]) -> list[Step]:
    """Return the steps that add our properties to each element.

    A value that one of them would overwrite is kept beside it.
    """
    rows, gained = [], []
    for element, ours in overlays:
        own, moved = _attributes(element.properties, ours)
        cleared = dict.fromkeys(foreign_attributes.UNCODED.intersection(element.properties))
        rows.append(cleared | ours | {foreign_attributes.NAMES: [*own, *moved]})
        gained += [(element.uuid, name, value) for name, value in moved.items()]
    update = Step(f"MATCH {kind.pattern} WHERE n.uuid = row.uuid SET n += row", rows)
    return [update, *foreign_attributes.value_steps(kind, gained)]


def _attributes(stock: Mapping[str, Any], ours: Properties) -> tuple[list[str], dict[str, Any]]:
    """Return the names of the properties that stay, and the values that move, by their new names."""
    staying, moved = [], {}
    for name, value in stock.items():
        if name not in ours and name not in foreign_attributes.UNCODED:
            if foreign_attributes.is_name(name):
                staying.append(name)
        elif value not in ([], "") and value != _as_stored(ours.get(name)):
            free = _KEPT_PREFIX + name
            while free in stock:
                free = _KEPT_PREFIX + free
            moved[free] = value
    return staying, moved


def _as_stored(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
