"""Approved first: the layer that every list of facts passes through."""

from collections.abc import Callable, Iterable
from datetime import datetime

from app.domain.model.records import Fact

# The order in which a paged list visits the values of `approved`.
TIERS = (True, False)


def approved_first[T](
    items: Iterable[T], fact_of: Callable[[T], Fact], *, ended_last_at: datetime | None = None
) -> list[T]:
    """Stable, so each tier keeps its order. Searches also put a tier's ended facts last."""

    def tier(item: T) -> tuple[int, bool]:
        fact = fact_of(item)
        return TIERS.index(fact.approved), ended_last_at is not None and fact.has_ended(ended_last_at)

    return sorted(items, key=tier)


def approved_facts_first(facts: Iterable[Fact]) -> list[Fact]:
    return approved_first(facts, lambda fact: fact)
