"""Tags are stored as NodeSet nodes, with `belongs_to_set` edges from episodes and entities."""

from datetime import datetime

from app.domain.model.records import new_uuid
from app.domain.model.tags import TagUse
from app.domain.rules.draft import Draft
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import Properties, stamp
from app.store.graph.statement import Step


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
    episode_links = [(episode.uuid, tag) for episode in draft.absorbed_episodes for tag in episode.tags]
    entity_links, unlinked = [], []
    for edit in draft.entities.edits():
        if edit.after is not None:
            gained, lost = edit.gained_and_lost(lambda entity: entity.tags)
            entity_links += [(edit.after.uuid, tag) for tag in sorted(gained)]
            unlinked += [{"uuid": edit.after.uuid, "key": lookup_tokens.tag(tag)} for tag in sorted(lost)]
    names = sorted({tag for _, tag in (*episode_links, *entity_links)})
    return [
        Step(
            "MERGE (s:NodeSet {key: row.key}) ON CREATE SET s += row",
            [properties(new_uuid(), name, draft.group_id, draft.now) for name in names],
        ),
        *(
            Step(
                f"MATCH (n:{label}) WHERE n.uuid = row.uuid WITH row, n"
                " MATCH (s:NodeSet) WHERE s.key = row.key CREATE (n)-[:belongs_to_set]->(s)",
                [{"uuid": uuid, "key": lookup_tokens.tag(tag)} for uuid, tag in links],
            )
            for label, links in (("Episodic", episode_links), ("Entity", entity_links))
        ),
        Step(
            "MATCH (n:Entity) WHERE n.uuid = row.uuid WITH row, n"
            " MATCH (n)-[b:belongs_to_set]->(s) WHERE s.key = row.key DELETE b",
            unlinked,
        ),
    ]


def unused_steps(draft: Draft) -> list[Step]:
    """Return the steps that remove the tags which nothing carries any more. They run after the removals."""
    names = {tag for episode in draft.removed_episodes.values() for tag in episode.tags}
    for edit in draft.entities.edits():
        _, lost = edit.gained_and_lost(lambda entity: entity.tags)
        names |= lost
    cypher = "MATCH (s:NodeSet) WHERE s.key = row WITH s WHERE indegree(s) = 0 DELETE s"
    return [Step(cypher, sorted(map(lookup_tokens.tag, names)), exact=False)]
