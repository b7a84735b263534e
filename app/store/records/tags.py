"""Tags are stored as NodeSet nodes, with `belongs_to_set` edges from episodes and entities."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from itertools import batched

from app.domain.model.records import new_uuid
from app.domain.model.tags import TagUse
from app.domain.rules.draft import Draft
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import Properties, stamp
from app.store.graph.statement import Step

_LINKS_PER_ROW = 2_500
_LOOK_UP_COST, _LINK_COST = 10, 2


async def page(graph: GroupGraph, after: str, limit: int) -> list[TagUse]:
    """Return a page of tags by name. Names have no index, so `>` compares them correctly."""
    query = (
        "MATCH (s:NodeSet) WHERE s.name > $after WITH s ORDER BY s.name LIMIT $limit"
        " RETURN s.uuid, s.name, indegree(s)"
    )
    rows = await graph.read(query, after=after, limit=limit)
    tagged = [lookup_tokens.has(lookup_tokens.tag(name)) for _, name, _ in rows]
    entities = await lookup.counts(graph, lookup.ENTITIES, tagged)
    facts = await lookup.counts(graph, lookup.FACTS, tagged)
    return [
        TagUse(uuid, name, max(links - entity_count, 0), entity_count, fact_count)
        for (uuid, name, links), entity_count, fact_count in zip(rows, entities, facts, strict=False)
    ]


def properties(uuid: str, name: str, group_id: str, created_at: datetime) -> Properties:
    return {"key": lookup_tokens.tag(name), "name": name, "uuid": uuid, **stamp(group_id, created_at)}


def link_steps(draft: Draft) -> list[Step]:
    of_episodes = {episode.uuid: frozenset(episode.tags) for episode in draft.absorbed_episodes}
    gained, lost = {}, {}
    for edit in draft.entities.edits():
        if edit.after is not None:
            changes = edit.gained_and_lost(lambda entity: entity.tags)
            gained[edit.after.uuid], lost[edit.after.uuid] = map(frozenset, changes)
    names = sorted(set[str]().union(*of_episodes.values(), *gained.values()))
    link = "WITH n, s CREATE (n)-[:belongs_to_set]->(s)"
    return [
        Step(
            "MERGE (s:NodeSet {key: row.key}) ON CREATE SET s += row",
            [properties(new_uuid(), name, draft.group_id, draft.now) for name in names],
        ),
        _step_per_link("Episodic", of_episodes, f"UNWIND sets AS s {link}"),
        _step_per_link("Entity", gained, f"UNWIND sets AS s {link}"),
        _step_per_link("Entity", lost, "MATCH (n)-[b:belongs_to_set]->(s) WHERE s IN sets DELETE b"),
    ]


def _step_per_link(label: str, tags_by_uuid: Mapping[str, frozenset[str]], cypher: str) -> Step:
    """Bind each node `n` to its tags' nodes, `sets`. Nodes with the same tags share one look-up of them."""
    uuids_by_tags = defaultdict(list)
    for uuid, names in tags_by_uuid.items():
        if names:
            uuids_by_tags[names].append(uuid)
    rows, sizes = [], []
    for names, uuids in uuids_by_tags.items():
        keys = sorted(map(lookup_tokens.tag, names))
        for some in batched(uuids, max(1, _LINKS_PER_ROW // len(keys))):
            rows.append({"keys": keys, "uuids": some})
            sizes.append(len(keys) * len(some))
    return Step(
        "UNWIND row.keys AS key MATCH (t:NodeSet) WHERE t.key = key WITH row, collect(t) AS sets"
        f" UNWIND row.uuids AS uuid WITH uuid, sets MATCH (n:{label}) WHERE n.uuid = uuid"
        f" WITH n, sets {cypher}",
        rows,
        sizes=sizes,
        costs=[
            _LOOK_UP_COST * (len(row["keys"]) + len(row["uuids"])) + _LINK_COST * size
            for row, size in zip(rows, sizes, strict=True)
        ],
    )


def unused_steps(draft: Draft) -> list[Step]:
    """Return the steps that remove the tags which nothing carries any more. They run after the removals."""
    names = {tag for episode in draft.removed_episodes.values() for tag in episode.tags}
    for edit in draft.entities.edits():
        _, lost = edit.gained_and_lost(lambda entity: entity.tags)
        names |= lost
    cypher = "MATCH (s:NodeSet) WHERE s.key = row WITH s WHERE indegree(s) = 0 DELETE s"
    return [Step(cypher, sorted(map(lookup_tokens.tag, names)), exact=False)]
