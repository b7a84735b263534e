"""The structural counts that are kept per entity, and how a change of facts moves them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Edit

type Pair = tuple[str, str]


@dataclass(slots=True)
class EntityStats:
    """Counts over the facts that touch one entity."""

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
    """How many facts each count gains or loses."""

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
    ends = sorted(fact.end_uuids)
    if len(ends) == 2:
        shift.neighbours[ends[0], ends[1]] += sign
    for end in ends:
        shift.relations[end][fact.relation] += sign
        for tag in fact.tags:
            shift.tags[end][tag] += sign
        for episode_uuid in fact.episode_uuids:
            shift.mentions[episode_uuid, end] += sign


def crossings(moves: Mapping[Pair, int], stored: Mapping[Pair, int]) -> dict[Pair, int]:
    """+1 for each pair that gains its first fact, and -1 for each that loses its last."""
    crossed = {pair: (stored[pair] + moved > 0) - (stored[pair] > 0) for pair, moved in moves.items()}
    return {pair: sign for pair, sign in crossed.items() if sign}


def shifted(
    stored: Mapping[str, EntityStats],
    shift: Shift,
    neighbours: Mapping[Pair, int],
    mentions: Mapping[Pair, int],
) -> dict[str, EntityStats]:
    """The tallies of the entities that the shift touches. `neighbours` and `mentions` are its crossings."""
    tallies = {}
    for uuid, relations in shift.relations.items():
        before = stored.get(uuid) or EntityStats()
        tallies[uuid] = replace(
            before, relations=before.relations + relations, tags=before.tags + shift.tags[uuid]
        )
    for pair, sign in neighbours.items():
        for uuid in pair:
            tallies[uuid].distinct_neighbors += sign
    for (_, uuid), sign in mentions.items():
        tallies[uuid].distinct_episode_count += sign
    return tallies
