"""Context as a request and a reply."""

from pydantic import ConfigDict

from app.answers.context import ContextRequest, Tier
from app.api.schemas.common import Identifier, Reply
from app.api.schemas.queries import FilteredQuery, RulesOmitted, TokenBudget


class ContextInput(FilteredQuery):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "How do we pay Acme?", "token_budget": 800}]}
    )

    token_budget: TokenBudget = 1200
    user_id: Identifier | None = None
    session_id: Identifier | None = None
    """The session whose answers and `message` episodes are the recent turns."""

    def to_request(self, user_id: str | None) -> ContextRequest:
        return ContextRequest(
            query=self.query,
            token_budget=self.token_budget,
            wanted=self.to_filter(),
            user_id=user_id,
            session_id=self.session_id,
        )


class ContextSection(Reply):
    name: Tier
    token_count: int
    uuids: list[str]
    """One for each of its lines, in order."""


class ContextResult(Reply):
    system_prompt: str
    token_count: int
    sections: list[ContextSection]
    """Those that the prompt has, in order."""
    rules_omitted: RulesOmitted
