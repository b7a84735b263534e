"""This module reads all of a group at one revision.

FalkorDB has no snapshot that spans queries. So the records are fetched undecoded, which is quick, and
count only if the revision still stands afterwards. A text's vector never changes, so those come later.
"""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from app.domain.export_format import (
    CommunityEntry,
    EntityEntry,
    Entry,
    EpisodeEntry,
    FactEntry,
    JobEntry,
    OntologyEntry,
    StoredCommunity,
    StoredTag,
    TagEntry,
)
from app.domain.model.jobs import JobStatus
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.communities import Description
from app.store.graph import lookup
from app.store.graph.client import MAX_ROWS, GroupGraph
from app.store.graph.codec import (
    ENTITY,
    EPISODE_COLUMNS,
    JOB_INPUT,
    Properties,
    episode_of,
    stamp,
)
from app.store.graph.fact_codec import TRACKED_COLUMNS, is_abridged
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS, Kind
from app.store.graph.statement import Step
from app.store.graph.wire import Row
from app.store.records import communities, evidence_pages, jobs, tags
from app.store.transfer import foreign_attributes
from app.store.write import ontologies

JOBS = Kind("(n:MemoryJob)", "", "next_job_seq")


def _episode(row: Row) -> Entry:
    next_place, kept, *columns = row
    return EpisodeEntry(record=episode_of(columns), next_place=next_place, attributes=dict(kept))


def _job(row: Row) -> Entry:
    order, *columns = row
    job = jobs.job_of(columns)
    if job.status is JobStatus.RUNNING:
        job = replace(job, status=JobStatus.QUEUED)
    return JobEntry(record=job, order=order and JOB_INPUT.load(order))


def _entity(row: Row) -> Entry:
    return EntityEntry(record=ENTITY.load(row[0]), attributes=dict(row[1]))


def _fact(row: Row) -> Entry:
    return FactEntry(record=evidence_pages.whole_of(row[1:]).recast(TrackedFact), attributes=dict(row[0]))


@dataclass(frozen=True, slots=True)
class _Section:
    kind: Kind
    columns: str
    window: int
    decode: Callable[[Row], Entry]


_SECTIONS = {
    "episode": _Section(
        EPISODES, f"n.next_place, {foreign_attributes.COLUMN}, {EPISODE_COLUMNS}", 100, _episode
    ),
    "job": _Section(JOBS, f"n.order, {jobs.COLUMNS.replace('j.', 'n.')}", 200, _job),
    "entity": _Section(ENTITIES, f"n.record, {foreign_attributes.COLUMN}", 500, _entity),
    "fact": _Section(FACTS, f"n.uuid AS uuid, {foreign_attributes.COLUMN}, {TRACKED_COLUMNS}", 500, _fact),
}
_BY_UUID = "UNWIND $keys AS key MATCH {} WHERE n.uuid = key[0] RETURN n.uuid, n.{}"
_VECTOR_QUERIES = {
    "entity": _BY_UUID.format(ENTITIES.pattern, "name_embedding"),
    "fact": _BY_UUID.format(FACTS.pattern, "fact_embedding"),
    "community": "MATCH (n:Community) WHERE [n.uuid, n.name, n.summary] IN $keys"
    " RETURN n.uuid, n.name_embedding",
}


async def undecoded(graph: GroupGraph) -> AsyncIterator[tuple[str, list[Row]]]:
    """Yield the group's rows, section by section.

    Accepting a job does not move the revision, so those accepted since the opening are left out.
    """
    for name, section in _SECTIONS.items():
        end = section.kind.next_seq(graph.state)
        async for rows in lookup.scan(
            graph, section.kind, f"n.seq AS seq, {section.columns}", window=section.window
        ):
            kept = [row[1:] for row in rows if row[0] < end]
            yield name, await _with_pages(graph, kept) if section.kind is FACTS else kept
    async for rows in _scan_tags(graph):
        yield "tag", rows
    async for rows in scan_communities(graph):
        yield "community", rows
    if (ontology := await ontologies.load(graph)) is not None:
        yield "ontology", [[ontologies.ONTOLOGY.dump(ontology)]]


async def _with_pages(graph: GroupGraph, rows: Sequence[Row]) -> list[Row]:
    """Return the facts' rows as their attributes, followed by what `evidence_pages.whole_of` reads."""
    whole = await evidence_pages.whole_rows(
        graph, (uuid for uuid, _, record, *_ in rows if is_abridged(record))
    )
    return [[attributes, *whole.get(uuid, [*columns, []])] for uuid, attributes, *columns in rows]


def decoded(section: str, rows: Sequence[Row]) -> list[Entry]:
    if section == "tag":
        return [TagEntry(record=_tag_of(row)) for row in rows]
    if section == "community":
        return [CommunityEntry(record=community_of(row)) for row in rows]
    if section == "ontology":
        return [OntologyEntry(record=ontologies.ONTOLOGY.load(record)) for (record,) in rows]
    return list(map(_SECTIONS[section].decode, rows))


async def vectors(graph: GroupGraph, entries: Sequence[Entry]) -> list[Vector | None]:
    """Return the vectors of entries that are all of one type.

    None if the record was deleted or reworded, or the embedder has changed.
    """
    found: dict[str, list[float] | None] = {}
    keys = [key for entry in entries if (key := _vector_key(entry))]
    if keys:
        query = (
            "MATCH (g:MemoryGroup) WHERE g.epoch = $epoch AND g.embedder = $embedder WITH g"
            f" {_VECTOR_QUERIES[entries[0].type]}"
        )
        rows = await graph.read_each(query, keys, epoch=graph.state.epoch, embedder=graph.state.embedder)
        found = {row[0]: row[1] for row in rows}
    listed = [found.get(key[0]) for key in keys] or [None] * len(entries)
    return [np.array(vector, dtype=np.float32) if vector else None for vector in listed]


def _vector_key(entry: Entry) -> list[str]:
    if isinstance(entry, CommunityEntry):
        return [entry.record.uuid, entry.record.name, entry.record.summary]
    return [entry.record.uuid] if isinstance(entry, EntityEntry | FactEntry) else []


UNUSED_TAGS_STEP = Step("MATCH (s:NodeSet) WHERE indegree(s) = 0 DELETE s", [0], exact=False)


async def _scan_tags(graph: GroupGraph) -> AsyncIterator[list[Row]]:
    """Yield the tags' rows for `record_of`.

    The order is by name, which has no index to get string ranges wrong.
    """
    query = (
        "MATCH (s:NodeSet) WHERE s.name > $after"
        " RETURN s.name, s.uuid, s.group_id, s.created_at ORDER BY s.name LIMIT $limit"
    )
    after = ""
    while rows := await graph.read(query, after=after, limit=MAX_ROWS):
        after = rows[-1][0]
        yield rows


def _tag_of(row: Row) -> StoredTag:
    name, uuid, group_id, created_at = row
    return StoredTag(uuid=uuid, group_id=group_id, name=name, created_at=datetime.fromisoformat(created_at))


def tag_naming_step(records: Iterable[StoredTag]) -> Step:
    rows = [tags.properties(tag.uuid, tag.name, tag.group_id, tag.created_at) for tag in records]
    return Step("MERGE (s:NodeSet {key: row.key}) SET s += row", rows)


_COMMUNITY_WINDOW = 100


async def scan_communities(graph: GroupGraph) -> AsyncIterator[list[Row]]:
    """Yield the communities' rows for `record_of`, by rank."""
    query = (
        "MATCH (c:Community) WHERE c.rank > $after WITH c ORDER BY c.rank LIMIT $limit"
        " CALL { WITH c MATCH (c)-[:HAS_MEMBER]->(n:Entity) RETURN collect(DISTINCT n.uuid) AS members }"
        " RETURN c.rank, c.uuid, c.group_id, c.name, c.summary, c.created_at, c.fact_uuids, members"
        " ORDER BY c.rank"
    )
    after = -1
    while rows := await graph.read(query, after=after, limit=_COMMUNITY_WINDOW):
        after = rows[-1][0]
        yield rows


def community_of(row: Row) -> StoredCommunity:
    rank, uuid, group_id, name, summary, created_at, fact_uuids, members = row
    return StoredCommunity(
        uuid=uuid,
        group_id=group_id,
        name=name,
        summary=summary,
        created_at=datetime.fromisoformat(created_at),
        rank=rank,
        member_uuids=tuple(sorted(members)),
        fact_uuids=None if fact_uuids is None else tuple(fact_uuids),
    )


def community_text(community: StoredCommunity) -> str:
    """Return the text that a community's vector stands for."""
    return Description(community.name, community.summary, ()).text


def community_properties(community: StoredCommunity) -> Properties:
    description = Description(community.name, community.summary, community.fact_uuids or ())
    return communities.wording_properties(description) | {
        "uuid": community.uuid,
        **stamp(community.group_id, community.created_at),
        "rank": community.rank,
        "fact_uuids": community.fact_uuids,
    }


def community_creation_steps(records: Iterable[StoredCommunity], vectors: Mapping[str, Vector]) -> list[Step]:
    rows = [
        {"properties": community_properties(item), "vector": vectors[item.uuid], "members": item.member_uuids}
        for item in records
    ]
    return communities.creation_steps(rows, "uuid")
