"""This module builds the steps that store a draft's entities and facts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from app.domain.model.records import Entity
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.draft import Draft, Edit
from app.store.graph import schema
from app.store.graph.codec import Properties, entity_properties, fact_properties
from app.store.graph.creation import SHARED_BY_EDGES, creation_step
from app.store.graph.lookup import ENTITIES, FACTS, Kind
from app.store.graph.rank_features import VECTOR_PROPERTY, packed, packed_all
from app.store.graph.statement import Step
from app.store.write import page_steps

type Vectors = Mapping[str, Vector]  # Of the new and the reworded records, by uuid.

_FACT = "MATCH ()-[e:RELATES_TO]->() WHERE e.uuid = row.properties.uuid"
_ENTITY = "MATCH (n:Entity) WHERE n.uuid = row.uuid"
# Indexing a fact takes most of its cost. A node that is removed takes its links to tags along.
_FACT_COST, _NODE_COST, _REMOVAL_COST, _LINK_COST = 170, 50, 90, 3


def entity_steps(edits: Sequence[Edit[Entity]], vectors: Vectors, node_labels: Sequence[str]) -> list[Step]:
    created, updated = [], []
    relabelled: defaultdict[str, list[dict[str, str]]] = defaultdict(list)
    for edit in edits:
        if edit.after is None:
            continue
        properties = entity_properties(edit.after)
        if edit.before is None:
            created.append(properties)
        else:
            updated.append(properties)
        gained, lost = edit.gained_and_lost(lambda entity: entity.labels)
        for label in (gained | lost).intersection(node_labels):
            # Labels cannot be parameters. `node_labels` holds only validated ones.
            change = f"{'SET' if label in gained else 'REMOVE'} n:`{label}`"
            relabelled[change].append({"uuid": edit.after.uuid})
    return [
        creation_step(
            "CREATE (:Entity {map})", _with_vectors(created, "name_embedding", vectors), costs=_NODE_COST
        ),
        Step(f"{_ENTITY} SET n += row", updated),
        _reembedding_step(ENTITIES, "name_embedding", edits, vectors),
        *(Step(f"{_ENTITY} {change}", rows) for change, rows in sorted(relabelled.items())),
    ]


def extended_node_labels(known: Sequence[str], edits: Sequence[Edit[Entity]]) -> list[str]:
    used = (
        label for edit in edits if edit.after for label in edit.after.labels if schema.is_node_label(label)
    )
    return list(dict.fromkeys([*known, *used]))[: schema.MAX_NODE_LABELS]


def fact_steps(edits: Sequence[Edit[TrackedFact]], vectors: Vectors) -> list[Step]:
    edits, of_pages = page_steps.split(edits)
    created, updated, moved, removed = [], [], [], []
    for edit in edits:
        if edit.after is None:
            removed.append(edit.latest.uuid)
            continue
        properties = fact_properties(edit.after)
        row = {"properties": properties}
        if edit.before is None:
            created.append(properties)
        elif (edit.before.subject, edit.before.object) == (edit.after.subject, edit.after.object):
            updated.append(row)
        else:
            moved.append(row)
    return [
        Step("MATCH ()-[e:RELATES_TO]->() WHERE e.uuid = row DELETE e", removed, costs=_REMOVAL_COST),
        Step(f"{_FACT} SET e += row.properties", updated, costs=_FACT_COST),
        # An edge cannot change its endpoints. The new one starts as a copy, which keeps adopted attributes.
        Step(
            f"{_FACT} WITH row, e AS old, properties(e) AS kept DELETE old"
            " WITH row, kept, row.properties.source_node_uuid AS source,"
            f" row.properties.target_node_uuid AS target {_ends('row, kept')}"
            " CREATE (a)-[e:RELATES_TO]->(b) SET e = kept, e += row.properties",
            moved,
            costs=_FACT_COST,
        ),
        creation_step(
            f"WITH row, {{source_node_uuid}} AS source, {{target_node_uuid}} AS target {_ends('row')}"
            " CREATE (a)-[:RELATES_TO {map}]->(b)",
            _with_vectors(created, "fact_embedding", vectors),
            costs=_FACT_COST,
            interned=SHARED_BY_EDGES,
        ),
        _reembedding_step(FACTS, "fact_embedding", edits, vectors),
        *of_pages,
    ]


def _reembedding_step(
    kind: Kind, name: str, edits: Sequence[Edit[Entity] | Edit[TrackedFact]], vectors: Vectors
) -> Step:
    uuids = (edit.before.uuid for edit in edits if edit.before and edit.before.uuid in vectors)
    return Step(
        f"MATCH {kind.pattern} WHERE n.uuid = row[0]"
        f" SET n.{name} = vecf32(row[1]), n.{VECTOR_PROPERTY} = row[2]",
        [(uuid, vectors[uuid], packed(vectors[uuid])) for uuid in uuids],
    )


def _with_vectors(elements: Sequence[Properties], name: str, vectors: Vectors) -> list[Properties]:
    own = [vectors[str(element["uuid"])] for element in elements]
    return [
        element | {VECTOR_PROPERTY: short, name: vector}
        for element, short, vector in zip(elements, packed_all(own), own, strict=True)
    ]


def _ends(carried: str) -> str:
    """Return Cypher that binds `a` and `b` to the entities whose uuids are `source` and `target`."""
    # Reading from `row` copies, which a filter would do for each entity of a group without indexes.
    return (
        f"MATCH (a:Entity) WHERE a.uuid = source WITH {carried}, a, target"
        " MATCH (b:Entity) WHERE b.uuid = target"
    )


def removal_steps(draft: Draft) -> list[Step]:
    gone = [entity for uuid, entity in draft.entities.stored.items() if uuid not in draft.entities.current]
    episodes = draft.removed_episodes
    return [
        Step(
            f"{_ENTITY} DETACH DELETE n",
            [{"uuid": entity.uuid} for entity in gone],
            costs=[_REMOVAL_COST + _LINK_COST * len(entity.tags) for entity in gone],
        ),
        Step(
            "MATCH (p:Episodic) WHERE p.uuid = row DETACH DELETE p",
            list(episodes),
            costs=[_REMOVAL_COST + _LINK_COST * (len(e.tags) + len(e.fact_uuids)) for e in episodes.values()],
        ),
    ]
