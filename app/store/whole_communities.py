"""Communities with their members, for moving them as they are."""

from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime

from app.domain.archive import StoredCommunity
from app.domain.communities import Description
from app.domain.vectors import Vector
from app.store import communities
from app.store.codec import Properties, stamp
from app.store.cypher import Row
from app.store.graph import GroupGraph
from app.store.statement import Step

_WINDOW = 100


async def scan(graph: GroupGraph) -> AsyncIterator[list[Row]]:
    """Rows for `record_of`, by rank."""
    query = (
        "MATCH (c:Community) WHERE c.rank > $after WITH c ORDER BY c.rank LIMIT $limit"
        " CALL { WITH c MATCH (c)-[:HAS_MEMBER]->(n:Entity) RETURN collect(DISTINCT n.uuid) AS members }"
        " RETURN c.rank, c.uuid, c.group_id, c.name, c.summary, c.created_at, c.fact_uuids, members"
        " ORDER BY c.rank"
    )
    after = -1
    while rows := await graph.read(query, after=after, limit=_WINDOW):
        after = rows[-1][0]
        yield rows


def record_of(row: Row) -> StoredCommunity:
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


def text_of(community: StoredCommunity) -> str:
    """What its vector stands for."""
    return Description(community.name, community.summary, ()).text


def properties(community: StoredCommunity) -> Properties:
    description = Description(community.name, community.summary, community.fact_uuids or ())
    return communities.wording_properties(description) | {
        "uuid": community.uuid,
        **stamp(community.group_id, community.created_at),
        "rank": community.rank,
        "fact_uuids": community.fact_uuids,
    }


def creation_step(records: Iterable[StoredCommunity], vectors: Mapping[str, Vector]) -> Step:
    rows = [
        {"properties": properties(item), "vector": vectors[item.uuid], "members": item.member_uuids}
        for item in records
    ]
    return communities.creation_step(rows, "uuid")
