"""This module defines the storage format's version, labels and indexes (see docs/architecture.md)."""

import re
from collections.abc import Iterable

from app.store.graph.client import GraphClient, GroupState
from app.store.graph.wire import rows_of
from app.store.redis.connection import CommandRefused

FORMAT_VERSION = 3
BEING_ADOPTED = 0  # The format of a stock graph until `adopt` has finished with it.
# When FalkorDB loads a saved graph, it leaves the value 0 out of its range indexes.
FIRST_SEQ = 1

# An index costs about 0.13 MB, so a small group has only these.
# Each label that stock Graphiti indexes has a full-text index with `group_id` among
# its fields: stock then leaves it alone, and never adds the stop words that crash the server.
BASE_INDEXES = (
    "CREATE INDEX FOR ()-[e:RELATES_TO]-() ON (e.uuid, e.seq)",
    "CREATE FULLTEXT INDEX FOR (n:Entity) ON (n.terms, n.marks, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR (n:Episodic) ON (n.marks, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR (n:Community) ON (n.terms, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR ()-[e:RELATES_TO]-() ON (e.terms, e.marks, e.group_id) OPTIONS {nostem: true}",
)
# A group gets the rest before it has held more facts, or more jobs, than this.
SMALL_GROUP_LIMIT = 400
GROWTH_INDEXES = (
    # One at a time, because stock Graphiti may have indexed `uuid` already.
    *(
        f"CREATE INDEX FOR (n:{label}) ON (n.{key})"
        for label in ("Entity", "Episodic")
        for key in ("uuid", "seq")
    ),
    "CREATE INDEX FOR (j:MemoryJob) ON (j.uuid, j.seq, j.status, j.episode_uuid, j.external_key)",
    "CREATE INDEX FOR (t:MemoryTally) ON (t.uuid, t.relation_count, t.distinct_neighbors,"
    " t.distinct_episode_count, t.relation_type_count)",
    "CREATE INDEX FOR (s:NodeSet) ON (s.key)",
    "CREATE INDEX FOR (p:MemoryEvidence) ON (p.fact, p.key)",
)

_NODE_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED_LABEL = re.compile(r"Entity|Episodic|Community|Saga|NodeSet|Memory[A-Z].*")
# FalkorDB keeps a matrix per label, so their number in a graph is bounded.
MAX_NODE_LABELS = 200


def awaits_migration(state: GroupState) -> bool:
    """Return whether a group is in an earlier format, or part of the way to this one."""
    if state.format == FORMAT_VERSION:
        return state.commit_id is None
    return BEING_ADOPTED < state.format < FORMAT_VERSION


def is_node_label(label: str) -> bool:
    """Return whether an entity's label is safe as a label of its node too. Its record holds them all."""
    return bool(_NODE_LABEL.fullmatch(label)) and not _RESERVED_LABEL.fullmatch(label)


# An index over millions of facts takes far longer than any one write may.
_LONGEST_BUILD_SECONDS = 6 * 3600.0
_DROP = {"RANGE": "DROP INDEX", "FULLTEXT": "DROP FULLTEXT INDEX", "VECTOR": "DROP VECTOR INDEX"}


async def build_indexes(
    client: GraphClient, name: str, statements: Iterable[str], seconds: float = _LONGEST_BUILD_SECONDS
) -> None:
    for statement in statements:
        try:
            await client.write(name, statement, {})
        except CommandRefused as error:
            if "already indexed" not in str(error):
                raise
    await client.wait_for_indexes(name, seconds)


async def drop_indexes(
    client: GraphClient, name: str, labels: Iterable[str], *, only: str | None = None, of: str | None = None
) -> None:
    """Drop the indexes of these labels and relationship types, or `only` those of a type, or `of` a field."""
    query = (
        "CALL db.indexes() YIELD label, types, entitytype WHERE label IN $labels"
        " RETURN label, types, entitytype"
    )
    for label, fields, element in rows_of(await client.read_unchecked(name, query, {"labels": list(labels)})):
        pattern = f"(n:{label})" if element == "NODE" else f"()-[n:{label}]-()"
        for field, types in fields.items():
            for index_type in types:
                if only in (None, index_type) and of in (None, field):
                    await client.write(name, f"{_DROP[index_type]} FOR {pattern} ON (n.`{field}`)", {})
