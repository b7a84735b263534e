"""What recall, context, answers and graph search ask alike."""

from typing import Annotated

from pydantic import Field

from app.api.schemas.common import Input, QueryText, Tags
from app.domain.model.filters import SearchFilter, TagMode

TokenBudget = Annotated[
    int, Field(ge=1, le=1_000_000, description="The most tokens that the prompt may have.")
]


class TaggedQuery(Input):
    query: QueryText
    tags: Tags | None = None
    tag_mode: TagMode = "all"

    def tag_filter(self) -> SearchFilter:
        return SearchFilter(tags=tuple(self.tags or ()), tag_mode=self.tag_mode)
