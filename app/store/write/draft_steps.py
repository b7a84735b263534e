"""The steps that store a draft's entities and facts, and their links to episodes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from app.domain.model.records import Entity, new_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.draft import Draft, Edit
from app.domain.rules.entity_stats import Pair
from app.store.graph import schema
from app.store.graph.codec import entity_properties, fact_properties, stamp
from app.store.graph.statement import Step
from app.store.traits import sketch_of

type Vectors = Mapping[str, Vector]  # Of the new records, by uuid.

_SET_LANE = "e.approved_embedding = CASE WHEN row.lane THEN vector END"
_FACT = "MATCH ()-[e:RELATES_TO]->() WHERE e.uuid = row.properties.uuid"
_ENTITY = "MATCH (n:Entity) WHERE n.uuid = row.uuid"


def entity_steps(edits: Sequence[Edit[Entity]], vectors: Vectors, node_labels: Sequence[str]) -> list[Step]:
    created, updated = [], []
    relabelled: defaultdict[str, list[dict[str, str]]] = defaultdict(list)
    for edit in edits:
        if edit.after is None:
            continue
        properties = entity_properties(edit.after)
        if edit.before is None:
            created.append({"properties": properties, "vector": vectors[edit.after.uuid]})
        else:
            updated.append(properties)
        gained, lost = edit.gained_and_lost(lambda entity: entity.labels)
        for label in (gained | lost).intersection(node_labels):
            # Labels cannot be parameters. `node_labels` holds only validated ones.
            change = f"{'SET' if label in gained else 'REMOVE'} n:`{label}`"
            relabelled[change].append({"uuid": edit.after.uuid})
    return [
        Step("CREATE (n:Entity) SET n = row.properties, n.name_embedding = vecf32(row.vector)", created),
        Step(f"{_ENTITY} SET n += row", updated),
        *(Step(f"{_ENTITY} {change}", rows) for change, rows in sorted(relabelled.items())),
    ]


def extended_node_labels(known: Sequence[str], edits: Sequence[Edit[Entity]]) -> list[str]:
    used = (
        label for edit in edits if edit.after for label in edit.after.labels if schema.is_node_label(label)
    )
    return list(dict.fromkeys([*known, *used]))[: schema.MAX_NODE_LABELS]


def fact_steps(edits: Sequence[Edit[TrackedFact]], vectors: Vectors) -> list[Step]:
    created, updated, moved, removed = [], [], [], []
    for edit in edits:
        if edit.after is None:
            removed.append(edit.latest.uuid)
            continue
        row = {"properties": fact_properties(edit.after), "lane": edit.after.was_ever_approved}
        if edit.before is None:
            vector = vectors[edit.after.uuid]
            created.append(row | {"vector": vector, "sketch": sketch_of(vector)})
        elif (edit.before.subject, edit.before.object) == (edit.after.subject, edit.after.object):
            updated.append(row)
        else:
            moved.append(row)
    return [
        Step("MATCH ()-[e:RELATES_TO]->() WHERE e.uuid = row DELETE e", removed),
        Step(
            f"{_FACT} SET e += row.properties,"
            " e.approved_embedding = CASE WHEN row.lane THEN e.fact_embedding END",
            updated,
        ),
        # An edge cannot change its ends. The new one starts as a copy, which keeps adopted attributes.
        Step(
            f"{_FACT} WITH row, e AS old, e.fact_embedding AS vector, properties(e) AS kept DELETE old"
            f" WITH row, vector, kept {_create_edge('row, vector, kept')}"
            f" SET e = kept, e += row.properties, {_SET_LANE}",
            moved,
        ),
        Step(
            f"WITH row, vecf32(row.vector) AS vector {_create_edge('row, vector')}"
            f" SET e = row.properties, e.fact_embedding = vector, e.sketch = row.sketch, {_SET_LANE}",
            created,
        ),
    ]


def _create_edge(carried: str) -> str:
    return (
        f"MATCH (a:Entity) WHERE a.uuid = row.properties.source_node_uuid WITH {carried}, a"
        " MATCH (b:Entity) WHERE b.uuid = row.properties.target_node_uuid CREATE (a)-[e:RELATES_TO]->(b)"
    )


def episode_link_steps(draft: Draft, mentions: Mapping[Pair, int]) -> list[Step]:
    """Keeps each episode's `entity_edges` and MENTIONS in line with the facts' evidence."""
    lists: defaultdict[str, dict[str, list[str]]] = defaultdict(lambda: {"gained": [], "lost": []})
    for edit in draft.facts.edits():
        gained, lost = edit.gained_and_lost(lambda fact: fact.episode_uuids)
        for episode_uuid in (gained | lost) - draft.removed_episodes.keys():
            lists[episode_uuid]["gained" if episode_uuid in gained else "lost"].append(edit.latest.uuid)
    links = {pair: sign for pair, sign in mentions.items() if pair[0] not in draft.removed_episodes}
    stamped = stamp(draft.group_id, draft.now)
    episode = "MATCH (p:Episodic) WHERE p.uuid = row.episode"
    return [
        Step(
            f"{episode} SET p.entity_edges ="
            " [uuid IN p.entity_edges WHERE NOT uuid IN row.lost] + row.gained",
            [{"episode": uuid, **changes} for uuid, changes in lists.items()],
        ),
        Step(
            f"{episode} WITH row, p MATCH (n:Entity) WHERE n.uuid = row.entity"
            " CREATE (p)-[m:MENTIONS]->(n) SET m = row.properties",
            [
                {"episode": pair[0], "entity": pair[1], "properties": {"uuid": new_uuid(), **stamped}}
                for pair, sign in links.items()
                if sign > 0
            ],
        ),
        Step(
            f"{episode} WITH row, p MATCH (p)-[m:MENTIONS]->(n) WHERE n.uuid = row.entity DELETE m",
            [
                {"episode": pair[0], "entity": pair[1]}
                for pair, sign in links.items()
                if sign < 0 and pair[1] in draft.entities.current
            ],
        ),
    ]


def removal_steps(draft: Draft) -> list[Step]:
    gone = [{"uuid": uuid} for uuid in draft.entities.stored if uuid not in draft.entities.current]
    return [
        Step(f"{_ENTITY} DETACH DELETE n", gone),
        Step("MATCH (p:Episodic) WHERE p.uuid = row DETACH DELETE p", sorted(draft.removed_episodes)),
    ]
