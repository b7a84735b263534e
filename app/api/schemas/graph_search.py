"""Graph search as a request and a reply."""

from dataclasses import replace

from pydantic import ConfigDict, Field

from app.answers.graph_search import GraphSearchRequest
from app.answers.recipes import Recipe
from app.api.schemas.common import Moment, Reply, Uuid
from app.api.schemas.communities import Community
from app.api.schemas.queries import FilteredQuery, RulesOmitted
from app.api.schemas.records import Entity, Fact


class GraphSearchInput(FilteredQuery):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "late deliveries", "recipe": "mmr"}]})

    limit: int = Field(10, ge=1, le=50)
    """For each of the three lists."""
    recipe: Recipe = Recipe.HYBRID
    center_node_uuid: Uuid | None = None
    """Favours what is near this entity."""
    as_of: Moment | None = None
    """Keeps the facts that held at this time. Without it, ended facts are included."""

    def to_request(self) -> GraphSearchRequest:
        return GraphSearchRequest(
            query=self.query,
            limit=self.limit,
            recipe=self.recipe,
            center_uuid=self.center_node_uuid,
            wanted=replace(self.to_filter(), as_of=self.as_of),
        )


class GraphSearchResult(Reply):
    nodes: list[Entity]
    """Those that match the query, then the ends of the facts."""
    edges: list[Fact]
    """Approved first, and in each tier the current ones, then the future and the ended."""
    communities: list[Community]
    """Empty under tags or a filter."""
    rules_omitted: RulesOmitted
