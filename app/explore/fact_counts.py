"""This module counts a list of facts by the values that could narrow it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from app.domain.model.records import Fact

MAX_COUNTED_FACTS = 5_000
_MAX_VALUES = 50


@dataclass(frozen=True, slots=True)
class ValueCount:
    value: str
    count: int


@dataclass(frozen=True, slots=True)
class EntityCount:
    uuid: str
    name: str
    count: int


@dataclass(frozen=True, slots=True)
class FactCounts:
    total: int
    truncated: bool
    sources: list[ValueCount]
    tags: list[ValueCount]
    days: list[ValueCount]
    entities: list[EntityCount]


def count_facts(newest_first: Sequence[Fact], *, one_per_statement: bool) -> FactCounts:
    """Count the first `MAX_COUNTED_FACTS` facts. Twins may count as one, which has the values of them all."""
    rows: dict[str, list[Fact]] = defaultdict(list)
    for fact in newest_first[:MAX_COUNTED_FACTS]:
        rows[fact.statement_uuid if one_per_statement else fact.uuid].append(fact)

    def count_by[T: Hashable](values_of: Callable[[Fact], Iterable[T]]) -> Counter[T]:
        distinct = (dict.fromkeys(v for fact in row for v in values_of(fact)) for row in rows.values())
        return Counter(value for values in distinct for value in values)

    days = count_by(lambda fact: [fact.created_at.date().isoformat()])
    entities = count_by(lambda fact: (fact.source_entity, fact.target_entity)).most_common(_MAX_VALUES)
    return FactCounts(
        total=len(rows),
        truncated=len(newest_first) > MAX_COUNTED_FACTS,
        sources=[ValueCount(*item) for item in count_by(lambda fact: [fact.source.value]).most_common()],
        tags=[ValueCount(*item) for item in count_by(lambda fact: fact.tags).most_common(_MAX_VALUES)],
        days=[ValueCount(*item) for item in sorted(days.items(), reverse=True)[:_MAX_VALUES]],
        entities=[EntityCount(entity.uuid, entity.name, count) for entity, count in entities],
    )
