"""The tags' own nodes, so that a moved group keeps their uuids. Their links follow from the records."""

from collections.abc import AsyncIterator, Iterable
from datetime import datetime

from app.domain.archive import StoredTag
from app.store import tags
from app.store.cypher import Row
from app.store.graph import MAX_ROWS, GroupGraph
from app.store.statement import Step

UNUSED_STEP = Step("MATCH (s:NodeSet) WHERE indegree(s) = 0 DELETE s", [0], exact=False)


async def scan(graph: GroupGraph) -> AsyncIterator[list[Row]]:
    """Rows for `record_of`. The order is by name, which has no index to get string ranges wrong."""
    query = (
        "MATCH (s:NodeSet) WHERE s.name > $after"
        " RETURN s.name, s.uuid, s.group_id, s.created_at ORDER BY s.name LIMIT $limit"
    )
    after = ""
    while rows := await graph.read(query, after=after, limit=MAX_ROWS):
        after = rows[-1][0]
        yield rows


def record_of(row: Row) -> StoredTag:
    name, uuid, group_id, created_at = row
    return StoredTag(uuid=uuid, group_id=group_id, name=name, created_at=datetime.fromisoformat(created_at))


def naming_step(records: Iterable[StoredTag]) -> Step:
    rows = [tags.properties(tag.uuid, tag.name, tag.group_id, tag.created_at) for tag in records]
    return Step("MERGE (s:NodeSet {key: row.key}) SET s += row", rows)
