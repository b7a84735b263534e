"""A record that is seen again changes the facts whose fields it gives other values."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from app.domain.model.records import Role
from app.domain.model.tracked_fact import TrackedFact
from app.extraction.blocks.wording import fields_of, record_key, split_label
from app.extraction.changes.comparison import Verdict


def record_identity(fact: TrackedFact) -> tuple[str, ...]:
    """Return what tells records apart. A namesake at another mail address is another record."""
    addresses = (word.strip("(),") for word in split_label(fact.text)[0].lower().split() if "@" in word)
    return fact.subject.uuid, record_key(fact.text), *addresses


def changed_facts(record: Sequence[TrackedFact]) -> Iterator[tuple[Verdict, TrackedFact, TrackedFact]]:
    """Take a record's facts, oldest first, and yield each that a later one changes, with that one.

    A partial update only outdates a fact, since ending it would lose the fields that were not given again.
    """
    # For each field, the position and value of each later fact that has it, nearest first.
    given: defaultdict[str, deque[tuple[int, str]]] = defaultdict(deque)
    episodes = [fact.evidence[-1].episode_uuid for fact in record]
    for index in reversed(range(len(record))):
        fact, episode = record[index], episodes[index]
        fields = {name: value.casefold() for name, value in fields_of(fact.text).items()}
        changes = [
            next((n for n, other in given[name] if other != value and episodes[n] != episode), None)
            for name, value in fields.items()
        ]
        if positions := [position for position in changes if position is not None]:
            is_whole = all(any(episodes[n] != episode for n, _ in given[name]) for name in fields)
            yield Verdict.REPLACES if is_whole else Verdict.DIFFERS, fact, record[min(positions)]
        if fact.main_evidence.role is not Role.ASSISTANT:
            for name, value in fields.items():
                given[name].appendleft((index, value))
