"""The five graph tools as replies."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from app.api.schemas.common import Reply
from app.api.schemas.records import Entity, Fact
from app.domain.model import records
from app.domain.model.authority import Source
from app.domain.model.exploration import EntityKey, Metric
from app.explore.batch_search import Findings, Match


class Percentiles(Reply):
    """For each metric, the fraction of the entities in scope that have a strictly lower value."""

    relation_count: float
    distinct_neighbors: float
    distinct_episode_count: float
    relation_type_count: float


class PercentileScope(Reply):
    group_ids: list[str]
    entity_count: int


class Profile(Reply):
    """Counts over all the facts that touch an entity, ended ones too. Filters never change it."""

    relation_count: int
    """The facts. One that joins the entity to itself counts once."""
    distinct_neighbors: int
    """The other entities at their ends."""
    distinct_episode_count: int
    """Their supporting episodes, which need not be independent sources."""
    relation_type_count: int
    relation_histogram: dict[str, int]
    dataspace_percentiles: Percentiles
    percentile_scope: PercentileScope


class _NamedEntity(Reply):
    uuid: str
    group_id: str
    name: str = Field(examples=["Acme"])


class EntityMatch(Entity):
    kind: Literal["entity"]
    profile: Profile | None
    """Null unless `include_profiles` is true."""


class FactMatch(Fact):
    kind: Literal["fact"]


class QueryMatches(Reply):
    query: str
    """With its spacing collapsed, and cut to 200 characters."""
    matches: list[Annotated[EntityMatch | FactMatch, Field(discriminator="kind")]]
    """Approved facts, then well-matching entities, then other facts, then other entities."""


class CrossQueryEntity(_NamedEntity):
    query_coverage: int
    """The results in which it occurs, as a match or as an end of a matched fact."""


class BatchSearchResult(Reply):
    results: list[QueryMatches]
    """One for each query, in order."""
    cross_query_entities: list[CrossQueryEntity]
    """The entities that occur in two or more results."""
    rules_omitted: int = Field(0, exclude_if=lambda count: not count)
    """How many pinned or bound rules the limit cut from the result that lost the most. Left out if none."""

    @classmethod
    def of_findings(cls, findings: Findings) -> Self:
        def shaped(match: Match) -> dict[str, object]:
            if isinstance(match, records.Fact):
                return {name: getattr(match, name) for name in Fact.model_fields} | {"kind": "fact"}
            profile = findings.profiles.get(EntityKey(match.group_id, match.uuid))
            own = {name: getattr(match, name) for name in Entity.model_fields}
            return own | {"kind": "entity", "profile": profile}

        results = [{"query": query, "matches": list(map(shaped, found))} for query, found in findings.results]
        return cls.of(
            {
                "results": results,
                "cross_query_entities": findings.cross_query_entities,
                "rules_omitted": findings.rules_omitted,
            }
        )


class Expansion(Reply):
    nodes: list[Entity]
    """The ends of this page's facts."""
    edges: list[Fact]
    """Approved first, across pages too. In each tier, the facts that touch a seed come first."""
    truncated: bool
    """Whether more pages follow."""
    next_cursor: str | None
    missing_seed_uuids: list[str]


class RankedEntity(_NamedEntity):
    value: int
    profile: Profile


class Ranking(Reply):
    metric: Metric
    entities: list[RankedEntity]
    """Highest first, ties by name."""


class RankingCoverage(_NamedEntity):
    metrics: list[Metric]


class StructureResult(Reply):
    rankings: list[Ranking]
    ranking_coverage: list[RankingCoverage]
    """The entities that stand in two or more of the lists."""


class NodeMetrics(Reply):
    """Counts inside the subgraph."""

    relation_count: int
    distinct_neighbors: int
    seed_coverage: int
    """The seeds within `depth` hops, itself included."""


class SubgraphNode(_NamedEntity):
    local_metrics: NodeMetrics
    global_profile: Profile


class RelationPattern(Reply):
    """Facts that share a relation and one end."""

    entity_uuid: str
    group_id: str
    relation: str
    count: int
    edge_uuids: list[str]
    """Approved first."""


class SubgraphMetrics(Reply):
    """What occurs twice or more, the most frequent first."""

    repeated_relation_types: dict[str, int]
    same_source_patterns: list[RelationPattern]
    same_target_patterns: list[RelationPattern]


class Subgraph(Reply):
    node_count: int
    edge_count: int
    truncated: bool
    """Whether there are more than the 5,000 facts that were measured."""
    missing_seed_uuids: list[str]
    nodes: list[SubgraphNode]
    """By their number of facts in the subgraph, then by name."""
    local_metrics: SubgraphMetrics


class EpisodeExcerpt(Reply):
    uuid: str
    name: str | None
    source: Source
    """The authority with which the episode states this fact."""
    agent_id: str
    speaker: str | None
    source_description: str | None
    reference_time: datetime
    excerpt: str
    """An exact slice of the episode, around the passage that supports the fact."""
    truncated: bool
    """Whether the episode holds more than the excerpt."""
    passage_start: int
    """Where the passage begins in `excerpt`, in code points."""
    passage_end: int
    """Where it ends, exclusive."""


class FactEvidence(Reply):
    edge_uuid: str
    group_id: str
    fact: str
    approved: bool
    valid_at: datetime
    invalid_at: datetime | None
    status: records.FactStatus
    statement_uuid: str
    superseded_by: str | None
    outdated_by: str | None
    conflicting_fact_uuids: list[str]
    episode_count: int
    episodes: list[EpisodeExcerpt]
    """By authority, then newest first."""


class EvidenceResult(Reply):
    evidence: list[FactEvidence]
    """In request order."""
    missing_edge_uuids: list[str]
