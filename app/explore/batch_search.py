"""A batch search answers several queries at once, each with entities and facts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from app.domain.concurrency import run_each
from app.domain.model.exploration import EntityKey
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_first
from app.explore.profiles import Profile, Profiler
from app.explore.summaries import with_summaries
from app.retrieval.matches import Claim, Hit, count_of
from app.retrieval.retriever import EntityHit, Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.text.names import collapse_spacing

_ECHOED_CHARS = 200
# One call must not fill the store's queue, which is 25 queries long in the official image.
_QUERIES_AT_ONCE = 4
_PLACES_PER_ENTITY = 2

type Match = Entity | Fact


@dataclass(frozen=True, slots=True)
class SharedEntity:
    group_id: str
    uuid: str
    name: str
    query_coverage: int


@dataclass(frozen=True, slots=True)
class Findings:
    results: list[tuple[str, list[Match]]]
    cross_query_entities: list[SharedEntity]
    profiles: dict[EntityKey, Profile]
    rules_omitted: int


class _Answer(NamedTuple):
    matches: list[Match]
    rules_omitted: int


class BatchSearch:
    def __init__(self, groups: Groups, retriever: Retriever, profiler: Profiler) -> None:
        self._groups = groups
        self._retriever = retriever
        self._profiler = profiler

    async def search(
        self,
        scopes: Sequence[Scope],
        texts: Sequence[str],
        limit: int,
        wanted: SearchFilter,
        *,
        with_profiles: bool,
    ) -> Findings:
        graphs = await self._groups.open_all(scopes)
        distinct = list(dict.fromkeys(texts))
        answers = await run_each(partial(self._answer, graphs, limit, wanted), distinct, _QUERIES_AT_ONCE)
        found = {text: answer.matches for text, answer in zip(distinct, answers, strict=True)}
        results = [(collapse_spacing(text)[:_ECHOED_CHARS], found[text]) for text in texts]
        keys = [
            EntityKey(m.group_id, m.uuid) for each in found.values() for m in each if isinstance(m, Entity)
        ]
        profiles = await self._profiler.profiles(scopes, graphs, keys if with_profiles else ())
        omitted = max(answer.rules_omitted for answer in answers)
        return Findings(results, _shared(matches for _, matches in results), profiles, omitted)

    async def _answer(
        self, graphs: Sequence[GroupGraph], limit: int, wanted: SearchFilter, text: str
    ) -> _Answer:
        if not graphs:  # Spares the embedder.
            return _Answer([], 0)
        query = await self._retriever.analyse(text)
        hits, omitted = await self._retriever.search(graphs, query, limit, wanted)
        entity_hits = await self._retriever.entities(graphs, query, limit, wanted, hits)
        if wanted.narrows_by_origin:  # An entity has no origin, and its summary may quote any fact.
            return _Answer(_share_places(hits, _endpoints_among(entity_hits, hits), limit), omitted)
        matches = _share_places(hits, entity_hits, limit)
        summarised = iter(await with_summaries(graphs, [m for m in matches if isinstance(m, Entity)]))
        return _Answer([next(summarised) if isinstance(m, Entity) else m for m in matches], omitted)


def _endpoints_among(entity_hits: Sequence[EntityHit], hits: Sequence[Hit]) -> list[EntityHit]:
    """Return the entities that are an endpoint of one of the facts, without their summaries."""
    endpoints = {(hit.fact.group_id, uuid) for hit in hits for uuid in hit.fact.endpoint_uuids}
    return [
        replace(hit, entity=replace(hit.entity, summary=""))
        for hit in entity_hits
        if (hit.entity.group_id, hit.entity.uuid) in endpoints
    ]


def _share_places(hits: Sequence[Hit], entity_hits: Sequence[EntityHit], limit: int) -> list[Match]:
    """Return approved facts, well-matching entities, other facts, and further entities while there is room.

    Well-matching entities take up to half of the places, and only the first displaces an approved fact.
    None displaces a pinned or bound rule.
    """
    entities = [hit.entity for hit in sorted(entity_hits, key=lambda hit: not hit.matches_well)]
    approved_count = sum(hit.fact.approved for hit in hits)
    leading = min(
        sum(hit.matches_well for hit in entity_hits),
        limit // _PLACES_PER_ENTITY,
        max(1, limit - approved_count),
        limit - count_of((hit.match for hit in hits), Claim.GUARANTEED),
    )
    # Ended facts are listed last, but they are cut by relevance like any other.
    by_relevance = approved_first(
        sorted(hits, key=lambda hit: (hit.match.claim, -hit.score)), lambda hit: hit.fact
    )
    kept = by_relevance[: limit - leading]
    facts = [hit.fact for hit in hits if hit in kept]
    matches: list[Match] = [*facts[:approved_count], *entities[:leading], *facts[approved_count:]]
    return [*matches, *entities[leading:]][:limit]


def _shared(results: Iterable[list[Match]]) -> list[SharedEntity]:
    coverage = Counter(entity for matches in results for entity in set(_entities_in(matches)))
    shared = [SharedEntity(*entity, count) for entity, count in coverage.items() if count > 1]
    return sorted(shared, key=lambda entity: (-entity.query_coverage, entity.name, entity.group_id))


def _entities_in(matches: Iterable[Match]) -> Iterator[tuple[str, str, str]]:
    for match in matches:
        refs = [match.ref] if isinstance(match, Entity) else [match.source_entity, match.target_entity]
        for entity in refs:
            yield match.group_id, entity.uuid, entity.name
