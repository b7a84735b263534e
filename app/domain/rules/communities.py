"""A community is a cluster of entities, and is described by nothing but its central facts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.domain.model.records import Fact
from app.domain.rules.ordering import approved_facts_first
from app.text.excerpts import shortened
from app.text.names import collapse_spacing

COMMUNITIES_JOB = "communities"
MAX_NAME_CHARS, MAX_SUMMARY_CHARS = 120, 600
_NAMED_MEMBERS, _QUOTED_FACTS = 3, 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Community:
    uuid: str
    group_id: str
    name: str
    summary: str
    member_count: int


@dataclass(frozen=True, slots=True)
class Description:
    """A description draws only on `fact_uuids`, so a change to any other fact leaves it true."""

    name: str
    summary: str
    fact_uuids: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.name}: {self.summary}"


def describe(central: Sequence[Fact], now: datetime) -> Description:
    """Name a community by its commonest endpoints, and quote its first facts, which are the most central."""
    endpoints = Counter(
        endpoint.name for fact in central for endpoint in (fact.source_entity, fact.target_entity)
    )
    name = ", ".join(name for name, _ in endpoints.most_common(_NAMED_MEMBERS))
    first, *rest = statements(central, now)
    summary = shortened(first, MAX_SUMMARY_CHARS)
    for text in rest[: _QUOTED_FACTS - 1]:
        if len(summary) + len(text) < MAX_SUMMARY_CHARS:
            summary += f" {text}"
    return Description(shortened(name, MAX_NAME_CHARS), summary, tuple(fact.uuid for fact in central))


def statements(central: Sequence[Fact], now: datetime) -> list[str]:
    """Return the current facts' texts. Ended ones stand in only where there is no other, and say so."""
    ordered = approved_facts_first(central)
    texts = [fact.fact for fact in ordered if not fact.has_ended(now)]
    texts = texts or [f"No longer holds: {fact.fact}" for fact in ordered]
    return list(dict.fromkeys(map(collapse_spacing, texts)))
