"""A draft is a change in the making: the loaded part of a group, and what the rules have done to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from app.domain.model.records import Action, Entity, Episode, Version
from app.domain.model.scope import Actor
from app.domain.model.tracked_fact import Identity, TimelineKey, TrackedFact
from app.domain.rules.timeline_index import TimelineIndex
from app.text.names import name_key
from app.text.spellings import spelling_key

# Bounds the work when hundreds of states claim one instant; each is still marked as disputed.
MAX_RIVALS = 20


@dataclass(frozen=True, slots=True)
class Edit[T]:
    """An edit is one record before and after a change.

    `before` is None for a new record, and `after` for a deleted one.
    """

    before: T | None
    after: T | None

    @property
    def sides(self) -> list[T]:
        return [record for record in (self.before, self.after) if record is not None]

    @property
    def latest(self) -> T:
        return self.sides[-1]

    @property
    def signed_sides(self) -> list[tuple[T, int]]:
        """Return what leaves a count, with -1, and what enters it, with +1."""
        return [(record, sign) for record, sign in ((self.before, -1), (self.after, 1)) if record is not None]

    def gained_and_lost(self, values_of: Callable[[T], Iterable[str]]) -> tuple[set[str], set[str]]:
        before, after = (set(() if side is None else values_of(side)) for side in (self.before, self.after))
        return after - before, before - after


class Workset[T]:
    """A workset holds records by uuid, as they are stored and as they will be."""

    def __init__(self) -> None:
        self.stored: dict[str, T] = {}
        self.current: dict[str, T] = {}

    def edits(self) -> list[Edit[T]]:
        pairs = ((self.stored.get(uuid), self.current.get(uuid)) for uuid in self.stored | self.current)
        return [Edit(before, after) for before, after in pairs if before is not after]

    def knows(self, uuid: str) -> bool:
        return uuid in self.stored or uuid in self.current


type _Lookup[K] = defaultdict[K, dict[str, None]]


@dataclass(kw_only=True)
class Draft:
    group_id: str
    now: datetime
    actor: Actor
    next_fact_seq: int
    next_entity_seq: int
    reason: str | None = None
    facts: Workset[TrackedFact] = field(default_factory=Workset)
    entities: Workset[Entity] = field(default_factory=Workset)
    # Stored episodes whose facts this draft adds.
    absorbed_episodes: list[Episode] = field(default_factory=list)
    removed_episodes: dict[str, Episode] = field(default_factory=dict)
    # New entities that are kept although they have no facts.
    declared_entity_uuids: set[str] = field(default_factory=set)
    _by_identity: _Lookup[Identity] = field(default_factory=lambda: defaultdict(dict))
    _by_timeline: defaultdict[TimelineKey, TimelineIndex] = field(
        default_factory=lambda: defaultdict(TimelineIndex)
    )
    _by_statement: _Lookup[str] = field(default_factory=lambda: defaultdict(dict))
    _by_name: dict[str, str] = field(default_factory=dict)
    _by_spelling: _Lookup[str] = field(default_factory=lambda: defaultdict(dict))
    _by_short_form: _Lookup[str] = field(default_factory=lambda: defaultdict(dict))

    def load_facts(self, facts: Iterable[TrackedFact]) -> None:
        for fact in facts:
            if not self.facts.knows(fact.uuid):
                self.facts.stored[fact.uuid] = fact
                self.put_fact(fact)

    def load_entities(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            if not self.entities.knows(entity.uuid):
                self.entities.stored[entity.uuid] = entity
                self.put_entity(entity)

    def put_entity(self, entity: Entity) -> Entity:
        self.entities.current[entity.uuid] = entity
        for name in (entity.name, *entity.aliases):
            self._by_name[name_key(name)] = entity.uuid
            self._by_spelling[spelling_key(name)][entity.uuid] = None
        for name in entity.short_forms:
            self._by_short_form[spelling_key(name)][entity.uuid] = None
        return entity

    def put_fact(self, fact: TrackedFact) -> None:
        """Keep the fact without an entry in its history. `record` writes one, and checks authority."""
        before = self.facts.current.get(fact.uuid, fact)
        if before.timeline != fact.timeline:
            self._by_timeline[before.timeline].remove(fact.uuid)
        if (before.subject, before.object, before.text) != (fact.subject, fact.object, fact.text):
            del self._by_identity[before.identity][fact.uuid]
        if before.outdated_by != fact.outdated_by:
            fact = replace(fact, outdated_at=self.now if fact.outdated_by else None)
        self.facts.current[fact.uuid] = fact
        self._by_identity[fact.identity][fact.uuid] = None
        self._by_timeline[fact.timeline].put(fact)
        self._by_statement[fact.statement_uuid][fact.uuid] = None

    def record(self, fact: TrackedFact, action: Action) -> TrackedFact:
        before = self.facts.current.get(fact.uuid)
        if before is None:
            self.actor.require_authority(fact.authority, f"Asserting a fact of source {fact.source}")
        elif _substance(before) != _substance(fact):
            self.actor.require_authority(before.authority, f"Changing fact {fact.uuid}")
        version = Version(
            at=self.now,
            action=action,
            agent_id=self.actor.agent_id,
            user_id=self.actor.user_id,
            reason=self.reason,
            approved=fact.approved,
            invalid_at=fact.invalid_at,
            expired_at=fact.expired_at,
            rival_uuids=fact.rival_uuids,
            proposed=fact.proposed,
            pinned=fact.pinned,
            applies_to=fact.applies_to,
            former_ends=(before.subject, before.object) if before and action is Action.MERGED else None,
            former_valid_at=before.valid_at if before and before.valid_at != fact.valid_at else None,
            edited_fields=_edited_fields(before, fact) if before and action is Action.EDITED else (),
        )
        if before and action is Action.APPROVED:
            former_source = before.source if before.proposed else None
            version = replace(version, former_source=former_source, former_outdated_by=before.outdated_by)
        earlier = fact.history[:-1] if _continues(fact.history, version) else fact.history
        self.put_fact(replace(fact, history=(*earlier, version)))
        return self.fact(fact.uuid)

    def remove_fact(self, uuid: str) -> None:
        self.actor.require_authority(self.fact(uuid).authority, f"Removing fact {uuid}")
        fact = self.facts.current.pop(uuid)
        self._by_timeline[fact.timeline].remove(uuid)
        del self._by_identity[fact.identity][uuid]

    def fact(self, uuid: str) -> TrackedFact:
        return self.facts.current[uuid]

    def facts_with_identity(self, identity: Identity) -> list[TrackedFact]:
        return self._present(self._by_identity[identity])

    def timeline(self, key: TimelineKey) -> TimelineIndex:
        return self._by_timeline[key]

    def statement_of(self, fact: TrackedFact) -> list[TrackedFact]:
        """Return the loaded facts of this fact's statement as they now are, itself included."""
        members = self._present(self._by_statement[fact.statement_uuid])
        return [member for member in members if member.statement_uuid == fact.statement_uuid]

    def changeable_statement(self, uuid: str) -> list[TrackedFact]:
        """Return a fact and the twins that the actor may change. Raise if the fact itself is above them."""
        fact = self.fact(uuid)
        self.actor.require_authority(fact.authority, f"Changing fact {uuid}")
        return [fact, *(twin for twin in self.twins(fact) if twin.authority <= self.actor.max_source.rank)]

    def twins(self, fact: TrackedFact) -> list[TrackedFact]:
        """Return the other loaded facts of this fact's statement."""
        return [member for member in self.statement_of(fact) if member.uuid != fact.uuid]

    def entity_named(self, name: str) -> Entity | None:
        return self.entities.current.get(self._by_name.get(name_key(name), ""))

    def entities_spelled_like(self, name: str) -> list[Entity]:
        current = self.entities.current
        return [current[uuid] for uuid in self._by_spelling[spelling_key(name)] if uuid in current]

    def entities_shortened_to(self, name: str) -> list[Entity]:
        current = self.entities.current
        return [current[uuid] for uuid in self._by_short_form[spelling_key(name)] if uuid in current]

    def take_fact_seq(self) -> int:
        self.next_fact_seq += 1
        return self.next_fact_seq - 1

    def take_entity_seq(self) -> int:
        self.next_entity_seq += 1
        return self.next_entity_seq - 1

    def _present(self, uuids: Iterable[str]) -> list[TrackedFact]:
        return [self.facts.current[uuid] for uuid in uuids if uuid in self.facts.current]


def _substance(fact: TrackedFact) -> tuple[object, ...]:
    """Return what only enough authority may change. Anyone may add evidence or raise a conflict."""
    standing = fact.approved, fact.authority, fact.pinned, fact.applies_to
    return fact.subject, fact.object, fact.valid_at, fact.invalid_at, *standing


def _continues(history: tuple[Version, ...], version: Version) -> bool:
    """Return whether this version includes the last, a conflict that the same change opened or closed.

    Each version lists all rivals, so one for each rival would make the history grow with their square.
    """
    thins_a_crowd = version.action is Action.CONFLICT_CLOSED and len(version.rival_uuids) > MAX_RIVALS
    if not (history and (version.action is Action.DISPUTED or thins_a_crowd)):
        return False
    return replace(history[-1], rival_uuids=version.rival_uuids) == version


def _edited_fields(before: TrackedFact, after: TrackedFact) -> tuple[str, ...]:
    names = ("valid_at", "tags", "metadata", "pinned", "applies_to", "outdated_by")
    return tuple(name for name in names if getattr(before, name) != getattr(after, name))
