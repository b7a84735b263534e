"""The five graph tools as requests. Their field descriptions also reach models, as tool schemas."""

from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from app.api.schemas.common import Cursor, GroupIds, Input, QueryText, Uuid
from app.api.schemas.filters import FactFilter
from app.api.schemas.queries import MaxRules
from app.domain.model.exploration import Metric, RankingFilter, Walk
from app.domain.model.filters import SearchFilter

_EXAMPLE_UUID = "0b9f6c1e-5d0a-4c57-9a43-2f6d8e7b1c35"


def _as_a_set(names: list[str]) -> list[str]:
    return sorted(set(names))


# Not normalised, because filters are exact.
_ExactNames = Annotated[
    list[Annotated[str, StringConstraints(max_length=1_000, pattern=r"^[^\x00]*$")]],
    Field(max_length=100),
    AfterValidator(_as_a_set),
]


class BatchSearchInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"queries": ["checkout outage", "payment gateway timeouts"]}]}
    )

    queries: list[QueryText] = Field(min_length=1, max_length=20)
    """Short queries, each about one name or one idea."""
    limit_per_query: int = Field(5, ge=1, le=50)
    include_profiles: bool = False
    """Adds the structural profile of each matched entity."""
    filter: FactFilter | None = None
    max_rules: MaxRules = None
    group_ids: GroupIds | None = None

    def to_filter(self) -> SearchFilter:
        return SearchFilter(origin=(self.filter or FactFilter()).to_origin(), max_rules=self.max_rules)


class SubgraphInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"seed_uuids": [_EXAMPLE_UUID], "depth": 1}]})

    seed_uuids: list[Uuid] = Field(min_length=1, max_length=50)
    """Uuids of entities, not of facts."""
    depth: int = Field(1, ge=1, le=2)
    """1 is every fact that touches a seed. 2 adds every fact that touches an entity so reached."""
    edge_types: _ExactNames | None = None
    """Follows only facts with one of these relations, spelled exactly as stored, such as `DEPENDS_ON`."""
    node_labels: _ExactNames | None = None
    """Each end of a fact that is not a seed needs one of these labels, spelled exactly."""
    group_ids: GroupIds | None = None

    def to_walk(self) -> Walk:
        seeds = tuple(dict.fromkeys(self.seed_uuids))
        return Walk(seeds, self.depth, tuple(self.edge_types or ()), tuple(self.node_labels or ()))


class ExpandInput(SubgraphInput):
    limit: int = Field(100, ge=1, le=500)
    """Counts facts."""
    cursor: Cursor | None = None
    """The `next_cursor` of the page before. Keep the seeds, groups, depth and filters the same."""


class RankingInput(Input):
    metric: Metric
    top_k: int = Field(10, ge=1, le=100)


class StructureFilters(Input):
    relation_types: _ExactNames | None = None
    """Counts only facts with one of these relations, and ranks only the entities that have such a fact."""
    node_labels: _ExactNames | None = None
    """Ranks only entities with one of these labels."""
    minimum_relation_count: Annotated[int, Field(ge=0, le=2**31 - 1)] | None = None
    """Ranks only entities with at least this many of the counted facts."""


class StructureInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"rankings": [{"metric": "distinct_neighbors", "top_k": 5}]}]}
    )

    rankings: list[RankingInput] = Field(min_length=1, max_length=20)
    """Each gives a list of its own."""
    filters: StructureFilters | None = None
    group_ids: GroupIds | None = None

    def to_filter(self) -> RankingFilter:
        filters = self.filters or StructureFilters()
        return RankingFilter(
            relations=tuple(filters.relation_types or ()),
            labels=tuple(filters.node_labels or ()),
            minimum_relation_count=filters.minimum_relation_count or 0,
        )


class EvidenceInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"edge_uuids": [_EXAMPLE_UUID]}]})

    edge_uuids: list[Uuid] = Field(min_length=1, max_length=50)
    """Uuids of facts, not of entities or episodes."""
    max_episodes_per_edge: int = Field(3, ge=1, le=20)
    max_excerpt_chars: int = Field(500, ge=50, le=10_000)
    group_ids: GroupIds | None = None
