"""Search Memory."""

from pydantic import ConfigDict, Field

from app.api.schemas.common import GroupIds, Input, Moment, QueryText, Reply, Tags
from app.api.schemas.queries import MaxRules, RulesOmitted
from app.api.schemas.records import Fact
from app.domain.model.filters import SearchFilter, TagMode


class FactSearchInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "How do we pay Acme?", "max_facts": 5}]}
    )

    query: QueryText
    max_facts: int = Field(10, ge=1, le=50)
    tags: Tags | None = None
    tag_mode: TagMode = "all"
    as_of: Moment | None = None
    """Keeps the facts that held at this time. Without it, ended facts are included."""
    known_at: Moment | None = None
    """Answers as memory would have at this time."""
    exact: bool = False
    """Has no effect: every search compares the query with every fact."""
    max_rules: MaxRules = None
    group_ids: GroupIds | None = None

    def to_filter(self) -> SearchFilter:
        return SearchFilter(
            tags=tuple(self.tags or ()),
            tag_mode=self.tag_mode,
            as_of=self.as_of,
            known_at=self.known_at,
            max_rules=self.max_rules,
        )


class FactSearchResult(Reply):
    facts: list[Fact]
    """Approved first, and in each tier the current ones, then the future and the ended."""
    rules_omitted: RulesOmitted
