"""Search Memory."""

from dataclasses import replace

from pydantic import ConfigDict, Field

from app.api.schemas.common import Moment, Reply
from app.api.schemas.queries import FilteredQuery, RulesOmitted
from app.api.schemas.records import Fact
from app.domain.model.filters import SearchFilter


class FactSearchInput(FilteredQuery):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "How do we pay Acme?", "max_facts": 5}]}
    )

    max_facts: int = Field(10, ge=1, le=50)
    as_of: Moment | None = None
    """Keeps the facts that held at this time. Without it, ended facts are included."""
    known_at: Moment | None = None
    """Answers as memory would have at this time."""
    exact: bool = False
    """Has no effect: every search compares the query with every fact."""

    def to_filter(self) -> SearchFilter:
        return replace(super().to_filter(), as_of=self.as_of, known_at=self.known_at)


class FactSearchResult(Reply):
    facts: list[Fact]
    """Approved first, and in each tier the current ones, then the future and the ended."""
    rules_omitted: RulesOmitted
