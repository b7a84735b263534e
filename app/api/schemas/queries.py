"""What recall, context, answers and graph search ask alike."""

from typing import Annotated

from pydantic import Field

from app.api.schemas.common import Input, QueryText, Tags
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


class TaggedQuery(Input):
    query: QueryText
    tags: Tags | None = None
    tag_mode: TagMode = "all"
    max_rules: MaxRules = None

    def tag_filter(self) -> SearchFilter:
        return SearchFilter(tags=tuple(self.tags or ()), tag_mode=self.tag_mode, max_rules=self.max_rules)
