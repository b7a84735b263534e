"""These inputs are the same for every kind of search."""

from typing import Annotated

from pydantic import Field

from app.api.schemas.common import GroupIds, Input, QueryText, Tags
from app.api.schemas.filters import FactFilter
from app.domain.model.filters import SearchFilter, TagMode

TokenBudget = Annotated[
    int, Field(ge=1, le=1_000_000, description="The most tokens that the prompt may have.")
]
MaxRules = Annotated[
    int | None,
    Field(
        ge=0,
        le=50,
        description="The most rules that are chosen by relevance. Pinned and bound ones do not count. "
        "Left out, they take at most three places while relevant unapproved facts wait.",
    ),
]
RulesOmitted = Annotated[
    int, Field(description="How many pinned or bound rules the limit or the budget cut.")
]


class FilteredQuery(Input):
    query: QueryText
    tags: Tags | None = None
    tag_mode: TagMode = "all"
    filter: FactFilter | None = None
    max_rules: MaxRules = None
    group_ids: GroupIds | None = None

    def to_filter(self) -> SearchFilter:
        origin = (self.filter or FactFilter()).to_origin()
        return SearchFilter(
            origin=origin, tags=tuple(self.tags or ()), tag_mode=self.tag_mode, max_rules=self.max_rules
        )
