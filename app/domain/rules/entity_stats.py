"""These rules work out how a change of facts moves the counts that are kept for each entity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Edit

type Pair = tuple[str, str]


@dataclass(slots=True)
class EntityStats:
    """These are the counts over the facts that touch one entity."""

    relations: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    distinct_neighbors: int = 0
    distinct_episode_count: int = 0

    @property
    def relation_count(self) -> int:
        return self.relations.total()

    @property
    def relation_type_count(self) -> int:
        return len(self.relations)


@dataclass(slots=True)
class Shift:
    """A shift says how many facts each count gains or loses."""

    relations: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tags: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    neighbours: Counter[Pair] = field(default_factory=Counter)  # Two entities, sorted.
    mentions: Counter[Pair] = field(default_factory=Counter)  # An episode and an entity.


def shift_of(edits: Iterable[Edit[TrackedFact]]) -> Shift:
    shift = Shift()
    for edit in edits:
        for fact, sign in edit.signed_sides:
            _count(shift, fact, sign)
    shift.neighbours = Counter({pair: moved for pair, moved in shift.neighbours.items() if moved})
    shift.mentions = Counter({pair: moved for pair, moved in shift.mentions.items() if moved})
    return shift


def _count(shift: Shift, fact: TrackedFact, sign: int) -> None:
    endpoints = sorted(fact.endpoint_uuids)
    if len(endpoints) == 2:
        shift.neighbours[endpoints[0], endpoints[1]] += sign
    tags = fact.tags
    for endpoint in endpoints:
        shift.relations[endpoint][fact.relation] += sign
        for tag in tags:
            shift.tags[endpoint][tag] += sign
        for episode_uuid in fact.episode_uuids:
            shift.mentions[episode_uuid, endpoint] += sign


def crossings(moves: Mapping[Pair, int], stored: Mapping[Pair, int]) -> dict[Pair, int]:
    """Return +1 for each pair that gains its first fact, and -1 for each that loses its last."""
    crossed = {pair: (stored[pair] + moved > 0) - (stored[pair] > 0) for pair, moved in moves.items()}
    return {pair: sign for pair, sign in crossed.items() if sign}


def shifted(
    stored: Mapping[str, EntityStats],
    shift: Shift,
    neighbours: Mapping[Pair, int],
    mentions: Mapping[Pair, int],
) -> dict[str, EntityStats]:
    """Return the new stats of the entities in a shift, whose crossings are `neighbours` and `mentions`."""
    by_entity = {}
    for uuid, relations in shift.relations.items():
        before = stored.get(uuid) or EntityStats()
        by_entity[uuid] = replace(
            before, relations=before.relations + relations, tags=before.tags + shift.tags[uuid]
        )
    for pair, sign in neighbours.items():
        for uuid in pair:
            by_entity[uuid].distinct_neighbors += sign
    for (_, uuid), sign in mentions.items():
        by_entity[uuid].distinct_episode_count += sign
    return by_entity
