"""Recall as a request and a reply."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from app.answers.recall import RecallRequest, Recollection
from app.api.schemas.common import Identifier, Input, Reply
from app.api.schemas.queries import FilteredQuery, RulesOmitted, TokenBudget
from app.api.schemas.records import Entity, Fact


class RecallScoring(Input):
    """score = similarity_weight × similarity + confidence_weight × confidence"""

    similarity_weight: float = Field(default=0.7, ge=0, le=1_000)
    confidence_weight: float = Field(default=0.3, ge=0, le=1_000)

    @model_validator(mode="after")
    def _weighs_something(self) -> Self:
        if not (self.similarity_weight or self.confidence_weight):
            raise ValueError("similarity_weight and confidence_weight must not both be 0")
        return self


class RecallCaching(Input):
    ttl_seconds: int | None = Field(None, ge=0, le=30 * 24 * 3600)
    """How old a cached result may be. 0 bypasses the cache. The deployment sets the default."""


class RecallInput(FilteredQuery):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "How do we pay Acme?", "token_budget": 400}]}
    )

    limit: int = Field(10, ge=1, le=50)
    min_similarity: float | None = Field(None, ge=-1, le=1)
    """The lowest cosine between the query and a fact. Left out, the deployment's floor applies,
    which spares chosen rules and facts that have every word of the query.
    It never cuts a pinned or bound rule."""
    token_budget: TokenBudget = 1200
    scope: Literal["session", "group"] | None = None
    """`session`, the default when one is named, keeps the facts with evidence in it, and approved ones."""
    session_id: Identifier | None = None
    session_ids: Annotated[list[Identifier], Field(max_length=100)] | None = None
    scoring: RecallScoring | None = None
    cache: RecallCaching | None = None

    @model_validator(mode="after")
    def _names_its_session(self) -> Self:
        if self.scope == "session" and not self._sessions():
            raise ValueError("scope `session` needs session_id or session_ids")
        return self

    def _sessions(self) -> tuple[str, ...]:
        return tuple(sorted({*(self.session_ids or ()), *filter(None, [self.session_id])}))

    @property
    def ttl_seconds(self) -> int | None:
        return None if self.cache is None else self.cache.ttl_seconds

    def to_request(self) -> RecallRequest:
        scoring = self.scoring or RecallScoring()
        sessions = () if self.scope == "group" else self._sessions()
        return RecallRequest(
            query=self.query,
            limit=self.limit,
            token_budget=self.token_budget,
            wanted=replace(self.to_filter(), session_ids=sessions),
            min_similarity=self.min_similarity,
            similarity_weight=scoring.similarity_weight,
            confidence_weight=scoring.confidence_weight,
        )


class RecalledFact(Fact):
    similarity: float
    """The cosine between the query and the fact's text."""
    score: float
    """The blend of similarity and confidence, which orders each tier."""


class RecallResult(Reply):
    facts: list[RecalledFact]
    """Exactly those in the prompt, approved first."""
    nodes: list[Entity]
    """The facts' subjects."""
    system_prompt: str
    """Empty when nothing matches."""
    token_count: int
    token_budget: int
    rules_omitted: RulesOmitted

    @classmethod
    def of_recollection(cls, found: Recollection, token_budget: int) -> Self:
        return cls(
            facts=[
                RecalledFact(**dict(Fact.of(item.fact)), similarity=item.similarity, score=item.score)
                for item in found.facts
            ],
            nodes=list(map(Entity.of, found.nodes)),
            system_prompt=found.prompt.text,
            token_count=found.prompt.token_count,
            token_budget=token_budget,
            rules_omitted=found.rules_omitted,
        )
