"""This module replaces a group's vectors in place. How far that has come is kept on the group's node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.domain.export_format import StoredCommunity
from app.domain.model.errors import Conflict
from app.domain.model.vectors import EmbedderIdentity, Vector
from app.store.graph.client import GroupGraph, new_commit_id
from app.store.graph.lookup import ENTITIES, FACTS, Kind
from app.store.graph.rank_features import VECTOR_PROPERTY, packed

# Stands in the group's `embedder` meanwhile. No service has that one, so none searches or adds vectors.
_UNFINISHED = " in part: a move to it has not finished"


@dataclass(frozen=True, slots=True)
class Part:
    """A part is one kind of record that has a vector."""

    kind: Kind
    text: str
    vector: str
    cursor: str


PARTS = (
    Part(ENTITIES, "n.name", "name_embedding", "next_entity_to_embed"),
    Part(FACTS, "n.fact", "fact_embedding", "next_fact_to_embed"),
)


def is_under_way(graph: GroupGraph, embedder: EmbedderIdentity) -> bool:
    return (graph.state.embedder, graph.state.dimension) == (embedder.name + _UNFINISHED, embedder.dimension)


async def begin(graph: GroupGraph, embedder: EmbedderIdentity) -> None:
    update = {"embedder": embedder.name + _UNFINISHED, "dimension": embedder.dimension}
    await _switch(graph, update | {part.cursor: 0 for part in PARTS})


async def position(graph: GroupGraph, part: Part) -> int:
    rows = await graph.read(f"MATCH (g:MemoryGroup) RETURN g.{part.cursor}")
    return int(rows[0][0] or 0) if rows else 0


async def texts(graph: GroupGraph, part: Part, start: int, stop: int) -> dict[int, str]:
    query = f"MATCH {part.kind.pattern} WHERE n.seq >= $start AND n.seq < $stop RETURN n.seq, {part.text}"
    return {row[0]: row[1] for row in await graph.read(query, start=start, stop=stop)}


async def store(graph: GroupGraph, part: Part, vectors: Mapping[int, Vector], stop: int) -> None:
    """Store the vectors and the position that they reach, in one statement.

    A record may have been deleted meanwhile.
    """
    query = (
        f"SET g.{part.cursor} = $stop WITH g CALL {{ UNWIND $rows AS row"
        f" WITH row[0] AS seq, vecf32(row[1]) AS vector, row[2] AS packed"
        f" MATCH {part.kind.pattern} WHERE n.seq = seq"
        f" SET n.{part.vector} = vector, n.{VECTOR_PROPERTY} = packed RETURN count(*) AS stored }}"
    )
    rows = [(seq, vector, packed(vector)) for seq, vector in vectors.items()]
    await _write(graph, query, {"rows": rows, "stop": stop})


async def store_communities(graph: GroupGraph, vectors: Sequence[tuple[StoredCommunity, Vector]]) -> None:
    query = (
        "WITH g CALL { UNWIND $rows AS row MATCH (c:Community) WHERE c.uuid = row[0]"
        " SET c.name_embedding = vecf32(row[1]) RETURN count(*) AS stored }"
    )
    await _write(graph, query, {"rows": [(community.uuid, vector) for community, vector in vectors]})


async def finish(graph: GroupGraph, embedder: EmbedderIdentity) -> None:
    await _switch(graph, {"embedder": embedder.name} | {part.cursor: None for part in PARTS})


async def _switch(graph: GroupGraph, update: Mapping[str, object]) -> None:
    """Update the group as a commit that is not logged, so that no plan, cache or index outlives it."""
    update = {**update, "commit_id": new_commit_id()}
    await _write(graph, "SET g += $update, g.revision = g.revision + 1", {"update": update})


async def _write(graph: GroupGraph, query: str, params: Mapping[str, object]) -> None:
    params = {**params, "embedder": graph.state.embedder}
    if not await graph.write(f"{query} RETURN 1", params, guard="g.embedder = $embedder"):
        raise Conflict("The group was deleted meanwhile, or another command is moving it.")
