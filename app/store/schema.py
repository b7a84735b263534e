"""The stored format: its version, labels and indexes. docs/architecture.md describes it."""

import re

FORMAT_VERSION = 1
BEING_ADOPTED = 0  # The format of a stock graph until `adopt` has finished with it.
# When FalkorDB loads a saved graph, it leaves the value 0 out of its range indexes.
FIRST_SEQ = 1

# An index costs about 0.13 MB and a vector index 1.7 MB, so a small group has only these, and is
# scored exactly. Each label that stock Graphiti indexes has a full-text index with `group_id` among
# its fields: stock then leaves it alone, and never adds the stop words that crash the server.
BASE_INDEXES = (
    "CREATE INDEX FOR ()-[e:RELATES_TO]-() ON (e.uuid, e.seq, e.place)",
    "CREATE FULLTEXT INDEX FOR (n:Entity) ON (n.terms, n.marks, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR (n:Episodic) ON (n.marks, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR (n:Community) ON (n.terms, n.group_id) OPTIONS {nostem: true}",
    "CREATE FULLTEXT INDEX FOR ()-[e:RELATES_TO]-() ON (e.terms, e.marks, e.group_id) OPTIONS {nostem: true}",
)
# A group gets the rest before it has held more facts, or more jobs, than this.
SMALL_GROUP_LIMIT = 400
# With a lower `efConstruction`, some searches end in the wrong cluster of near-duplicates.
_HNSW = "M: 20, efConstruction: 200, efRuntime: 320"


def growth_indexes(dimension: int) -> tuple[str, ...]:
    options = f"{{dimension: {dimension}, similarityFunction: 'cosine', {_HNSW}}}"
    return (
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
        "CREATE VECTOR INDEX FOR ()-[e:RELATES_TO]-() ON (e.fact_embedding, e.approved_embedding)"
        f" OPTIONS {options}",
    )


_NODE_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED_LABEL = re.compile(r"Entity|Episodic|Community|Saga|NodeSet|Memory[A-Z].*")
# FalkorDB keeps a matrix per label, so their number in a graph is bounded.
MAX_NODE_LABELS = 200


def is_node_label(label: str) -> bool:
    """Whether an entity's label is also safe as a label of its node. All are in its record."""
    return bool(_NODE_LABEL.fullmatch(label)) and not _RESERVED_LABEL.fullmatch(label)
