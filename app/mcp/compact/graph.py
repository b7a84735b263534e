"""These are the compact replies of the five graph tools."""

from collections.abc import Sequence
from itertools import islice

from app.api.schemas.explore_replies import (
    BatchSearchResult,
    EntityMatch,
    EpisodeExcerpt,
    EvidenceResult,
    Expansion,
    FactEvidence,
    FactMatch,
    RelationPattern,
    StructureResult,
    Subgraph,
)
from app.mcp.compact.fitting import count_that_fits, fitted
from app.mcp.compact.records import (
    Entities,
    Form,
    Json,
    Statements,
    facts_and_entities,
    is_standing_rule,
    metrics_of,
    own_labels,
    present,
    when,
)
from app.text.excerpts import excerpt_of

_UUIDS_PER_PATTERN = 10

type _Match = EntityMatch | FactMatch


def searched(batch: BatchSearchResult, form: Form) -> Json:
    """Give each query the facts that no query before it had. A cut takes from all queries in turn."""
    lists = [result.matches for result in batch.results]
    places = [(number, rank) for number, matches in enumerate(lists) for rank in range(len(matches))]
    places.sort(key=lambda place: (not _is_standing_rule(lists[place[0]][place[1]]), place[1]))

    def shape(count: int) -> Json:
        kept = set(places[:count])
        cut = [[m for rank, m in enumerate(each) if (n, rank) in kept] for n, each in enumerate(lists)]
        omitted = batch.rules_omitted + len(_standing_rules(lists) - _standing_rules(cut))
        return _results(batch, cut, form) | {"rules_omitted": omitted}

    return fitted(shape, len(places), form, "More matches. Raise max_chars, or send fewer queries.")


def _is_standing_rule(match: _Match) -> bool:
    return isinstance(match, FactMatch) and is_standing_rule(match)


def _standing_rules(lists: Sequence[Sequence[_Match]]) -> set[tuple[str, str]]:
    return {(m.group_id, m.uuid) for matches in lists for m in matches if _is_standing_rule(m)}


def _results(batch: BatchSearchResult, lists: Sequence[Sequence[_Match]], form: Form) -> Json:
    statements = Statements((m for matches in lists for m in matches if isinstance(m, FactMatch)), form)
    entities, results = Entities(form), []
    seen: set[tuple[str, str]] = set()
    for result, matches in zip(batch.results, lists, strict=True):
        named = [match for match in matches if isinstance(match, EntityMatch)]
        for entity in named:
            entities.add(entity.group_id, entity, labels=own_labels(entity), **metrics_of(entity.profile))
        facts = [match for match in matches if isinstance(match, FactMatch)]
        entities.add_endpoints(facts)
        firsts = {(fact.group_id, fact.uuid): fact for fact in map(statements.first_of, facts)}
        more = {
            "facts_above": [fact.uuid for key, fact in firsts.items() if key in seen],
            "entity_names": [entity.name for entity in named],
        }
        new = [statements.shown(fact) for key, fact in firsts.items() if key not in seen]
        results.append({"query": result.query, "facts": new, **present(more)})
        seen.update(firsts)
    listed = entities.shown()
    uuids = {entity["uuid"] for entity in listed}
    shared = [entity.name for entity in batch.cross_query_entities if entity.uuid in uuids]
    return {"results": results, "entities": listed, "cross_query_entities": shared}


def expanded(page: Expansion, form: Form) -> Json:
    """Give a whole page. Only a shorter page has the right cursor, so `fitting_limit` does the cutting."""
    more = "Call again with this next_cursor as cursor, or narrow with edge_types or node_labels."
    return facts_and_entities(page.edges, form, page.nodes) | present(
        {
            "edge_types": sorted({fact.relation for fact in page.edges}),
            "missing_seed_uuids": page.missing_seed_uuids,
            "truncated": page.truncated,
            "next_cursor": page.next_cursor,
            "more": page.truncated and more,
        }
    )


def fitting_limit(page: Expansion, form: Form) -> int:
    """Return how many of a page's facts fit the bound."""
    cursor = page.next_cursor or "-" * 100  # About as long as the one that a shorter page will have.

    def shape(count: int) -> Json:
        shorter = {"edges": page.edges[:count], "truncated": True, "next_cursor": cursor}
        return expanded(page if count == len(page.edges) else page.model_copy(update=shorter), form)

    return count_that_fits(shape, len(page.edges), form)


def ranked(result: StructureResult, form: Form) -> Json:
    def shape(count: int) -> Json:
        entities, rankings = Entities(form), []
        for ranking in result.rankings:
            top = ranking.entities[:count]
            for entity in top:
                entities.add(entity.group_id, entity, **metrics_of(entity.profile))
            rankings.append({"metric": ranking.metric, "top": [[e.name, e.value] for e in top]})
        return {"rankings": rankings, "entities": entities.shown()}

    longest = max(len(ranking.entities) for ranking in result.rankings)
    return fitted(shape, longest, form, "The lists go on. Raise max_chars, or ask for fewer rankings.")


def analysed(subgraph: Subgraph, form: Form) -> Json:
    # What several seeds share is the point of the tool, so it survives a cut.
    nodes = sorted(subgraph.nodes, key=lambda node: -node.local_metrics.seed_coverage)
    by_key = {(node.group_id, node.uuid): node for node in nodes}
    local = subgraph.local_metrics

    def shape(count: int) -> Json:
        entities = Entities(form)
        by_source, by_target = local.same_source_patterns[:count], local.same_target_patterns[:count]
        in_patterns = (by_key.get((p.group_id, p.entity_uuid)) for p in (*by_source, *by_target))
        for node in filter(None, (*nodes[:count], *in_patterns)):
            entities.add(node.group_id, node, **node.local_metrics.model_dump())
        lists = {
            "repeated_relation_types": dict(islice(local.repeated_relation_types.items(), count)),
            "same_source_patterns": list(map(_pattern, by_source)),
            "same_target_patterns": list(map(_pattern, by_target)),
            "missing_seed_uuids": subgraph.missing_seed_uuids,
            "truncated": subgraph.truncated,
        }
        counts = {"node_count": subgraph.node_count, "edge_count": subgraph.edge_count}
        return counts | {"entities": entities.shown()} | present(lists)

    patterns = max(len(local.same_source_patterns), len(local.same_target_patterns))
    longest = max(len(nodes), patterns, len(local.repeated_relation_types))
    return fitted(shape, longest, form, "The lists go on. Raise max_chars, or narrow with the filters.")


def _pattern(pattern: RelationPattern) -> Json:
    own = pattern.model_dump(include={"entity_uuid", "relation", "count"})
    return own | {"edge_uuids": pattern.edge_uuids[:_UUIDS_PER_PATTERN]}


def opened(result: EvidenceResult, form: Form) -> Json:
    """Quote each passage once. A cut takes later episodes first, and then later facts."""
    by_statement: dict[object, FactEvidence] = {}
    for item in result.evidence:
        key = item.group_id, item.statement_uuid, item.approved, item.invalid_at
        by_statement.setdefault((*key, *(episode.uuid for episode in item.episodes)), item)
    items = list(by_statement.values())
    places = sorted((rank, n) for n, item in enumerate(items) for rank in range(len(item.episodes) or 1))

    def shape(count: int) -> Json:
        depths = {number: rank + 1 for rank, number in places[:count]}
        quoted: set[tuple[str, str]] = set()
        shown = [_evidence(items[number], depth, quoted, form) for number, depth in depths.items()]
        unread = [item.edge_uuid for item in items[len(depths) :]]
        lists = {"missing_edge_uuids": result.missing_edge_uuids, "omitted_edge_uuids": unread}
        return {"evidence": shown} | present(lists)

    return fitted(shape, len(places), form, "There is more evidence. Raise max_chars, or open fewer facts.")


def _evidence(item: FactEvidence, depth: int, quoted: set[tuple[str, str]], form: Form) -> Json:
    return present(
        {
            "uuid": item.edge_uuid,
            **form.group(item.group_id),
            **form.text("fact", item.fact),
            "status": item.status,
            "approved": item.approved,
            "valid_at": when(item.valid_at),
            "invalid_at": when(item.invalid_at),
            **item.model_dump(include={"superseded_by", "outdated_by", "conflicting_fact_uuids"}),
            "episode_count": item.episode_count,
            "episodes": [_episode(episode, quoted, form) for episode in item.episodes[:depth]],
        }
    )


def _episode(episode: EpisodeExcerpt, quoted: set[tuple[str, str]], form: Form) -> Json:
    excerpt = excerpt_of(episode.excerpt, episode.passage_start, episode.passage_end, form.max_text_chars)
    if (episode.uuid, excerpt.text) in quoted:
        return {"uuid": episode.uuid, "source": episode.source, "quoted_above": True}
    quoted.add((episode.uuid, excerpt.text))
    return present(
        {
            **episode.model_dump(include={"uuid", "name", "source", "agent_id", "speaker"}),
            "source_description": episode.source_description,
            "reference_time": when(episode.reference_time),
            "excerpt": excerpt.text,
            "truncated": episode.truncated or excerpt.truncated,
        }
    )
