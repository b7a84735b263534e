"""Reading all of a group at one revision.

FalkorDB has no snapshot that spans queries. So the records are fetched undecoded, which is quick, and
count only if the revision still stands afterwards. A text's vector never changes, so those come later.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.domain.archive import (
    CommunityEntry,
    EntityEntry,
    Entry,
    EpisodeEntry,
    FactEntry,
    JobEntry,
    OntologyEntry,
    TagEntry,
)
from app.domain.jobs import JobStatus
from app.domain.vectors import Vector
from app.store import attributes, jobs, lookup, ontologies, whole_communities, whole_tags
from app.store.codec import ENTITY, EPISODE_COLUMNS, ORDER, TRACKED_FACT, episode_of
from app.store.cypher import Row
from app.store.graph import GroupGraph
from app.store.lookup import ENTITIES, EPISODES, FACTS, Kind

JOBS = Kind("(n:MemoryJob)", "", "next_job_seq")


def _episode(row: Row) -> Entry:
    next_place, kept, *columns = row
    return EpisodeEntry(record=episode_of(columns), next_place=next_place, attributes=dict(kept))


def _job(row: Row) -> Entry:
    order, *columns = row
    job = jobs.job_of(columns)
    if job.status is JobStatus.RUNNING:
        job = replace(job, status=JobStatus.QUEUED)
    return JobEntry(record=job, order=order and ORDER.load(order))


def _entity(row: Row) -> Entry:
    return EntityEntry(record=ENTITY.load(row[0]), attributes=dict(row[1]))


def _fact(row: Row) -> Entry:
    return FactEntry(record=TRACKED_FACT.load(row[0]), attributes=dict(row[1]))


@dataclass(frozen=True, slots=True)
class _Section:
    kind: Kind
    columns: str
    window: int
    decode: Callable[[Row], Entry]


_SECTIONS = {
    "episode": _Section(EPISODES, f"n.next_place, {attributes.COLUMN}, {EPISODE_COLUMNS}", 100, _episode),
    "job": _Section(JOBS, f"n.order, {jobs.COLUMNS.replace('j.', 'n.')}", 200, _job),
    "entity": _Section(ENTITIES, f"n.record, {attributes.COLUMN}", 500, _entity),
    "fact": _Section(FACTS, f"n.record, {attributes.COLUMN}", 500, _fact),
}
_BY_UUID = "UNWIND $keys AS key MATCH {} WHERE n.uuid = key[0] RETURN n.uuid, n.{}"
_VECTOR_QUERIES = {
    "entity": _BY_UUID.format(ENTITIES.pattern, "name_embedding"),
    "fact": _BY_UUID.format(FACTS.pattern, "fact_embedding"),
    "community": "MATCH (n:Community) WHERE [n.uuid, n.name, n.summary] IN $keys"
    " RETURN n.uuid, n.name_embedding",
}


async def undecoded(graph: GroupGraph) -> AsyncIterator[tuple[str, list[Row]]]:
    """Accepting a job does not move the revision, so those accepted since the opening are left out."""
    for name, section in _SECTIONS.items():
        end = section.kind.next_seq(graph.state)
        async for rows in lookup.scan(
            graph, section.kind, f"n.seq AS seq, {section.columns}", window=section.window
        ):
            yield name, [row[1:] for row in rows if row[0] < end]
    async for rows in whole_tags.scan(graph):
        yield "tag", rows
    async for rows in whole_communities.scan(graph):
        yield "community", rows
    if (ontology := await ontologies.load(graph)) is not None:
        yield "ontology", [[ontologies.ONTOLOGY.dump(ontology)]]


def decoded(section: str, rows: Sequence[Row]) -> list[Entry]:
    if section == "tag":
        return [TagEntry(record=whole_tags.record_of(row)) for row in rows]
    if section == "community":
        return [CommunityEntry(record=whole_communities.record_of(row)) for row in rows]
    if section == "ontology":
        return [OntologyEntry(record=ontologies.ONTOLOGY.load(record)) for (record,) in rows]
    return list(map(_SECTIONS[section].decode, rows))


async def vectors(graph: GroupGraph, entries: Sequence[Entry]) -> list[Vector | None]:
    """For entries of one type. None if the record was deleted or reworded, or the embedder has changed."""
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
