"""Questions as requests, and cited answers as replies."""

from typing import Literal, Self

from pydantic import ConfigDict

from app.answers.answerer import Answer, AnswerRequest
from app.api.schemas.common import Identifier, Reply
from app.api.schemas.queries import FilteredQuery, RulesOmitted
from app.domain.model.sessions import QueryType


class AnswerInput(FilteredQuery):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "Who owns the billing service?", "session_id": "chat-7"}]}
    )

    query_type: QueryType = QueryType.GRAPH
    user_id: Identifier | None = None
    session_id: Identifier | None = "default_session"
    """Its earlier turns resolve a follow-up question. Null keeps no turn."""

    def to_request(self, user_id: str | None) -> AnswerRequest:
        return AnswerRequest(
            query=self.query,
            query_type=self.query_type,
            wanted=self.to_filter(),
            user_id=user_id,
            session_id=self.session_id,
        )


class Citation(Reply):
    kind: Literal["fact", "episode"]
    uuid: str


class CitedAnswer(Reply):
    answer: str
    citations: list[Citation]
    """Facts or episodes that were retrieved for this answer, approved first."""
    generated: bool
    """Whether a language model wrote it. Otherwise it quotes the best matches."""


class AnswerResult(CitedAnswer):
    group_id: str
    """The group that keeps the session: the first of `group_ids`."""
    rules_omitted: RulesOmitted

    @classmethod
    def of_answer(cls, answer: Answer, group_id: str) -> Self:
        return cls(**dict(CitedAnswer.of(answer.turn)), group_id=group_id, rules_omitted=answer.rules_omitted)
