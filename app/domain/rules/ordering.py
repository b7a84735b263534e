"""Every list of facts passes through here, which puts the approved ones first."""

from collections.abc import Callable, Iterable
from datetime import datetime

from app.domain.model.records import Fact, FactStatus

# The order in which a paged list visits the values of `approved`.
TIERS = (True, False)
_STATUS_RANKS = {FactStatus.CURRENT: 0, FactStatus.FUTURE: 1, FactStatus.ENDED: 2}


def approved_first[T](
    items: Iterable[T], fact_of: Callable[[T], Fact], *, ended_last_at: datetime | None = None
) -> list[T]:
    """Put approved facts first, and otherwise keep the order.

    With `ended_last_at`, each tier gives the facts that are current then, the future ones, and the ended.
    """

    def tier(item: T) -> tuple[int, int]:
        fact = fact_of(item)
        status = 0 if ended_last_at is None else _STATUS_RANKS[fact.status_at(ended_last_at)]
        return TIERS.index(fact.approved), status

    return sorted(items, key=tier)


def approved_facts_first(facts: Iterable[Fact]) -> list[Fact]:
    return approved_first(facts, lambda fact: fact)
