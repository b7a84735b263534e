"""Slots are the words of a statement, with the endpoints of a fact marked however they are worded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from app.extraction.llm.grounding.lexicon import HEDGES, NEGATIONS, POSSESSIVES, SILENT
from app.extraction.llm.grounding.mentions import Mentions
from app.extraction.llm.grounding.words import Word, stem

SUBJECT, OBJECT = "<subject>", "<object>"

# Bounds the work on a text that repeats one word many times.
_MAX_OPEN_MATCHES = 8


@dataclass(frozen=True, slots=True)
class Slot:
    key: str  # Empty for the name of an endpoint.
    roles: frozenset[str] = frozenset()
    is_name: bool = False

    def fits(self, wanted: str) -> bool:
        """`wanted` is a role or a word, in any inflection."""
        return wanted in self.roles or stem(wanted) == stem(self.key)


def slots_of(words: Sequence[Word], endpoints: Mapping[str, Mentions]) -> list[Slot]:
    """Return the slots of the words. `endpoints` says where each role is mentioned."""
    slots: list[Slot] = []
    index = 0
    while index < len(words):
        places = [
            (place, role)
            for role, endpoint in endpoints.items()
            for place in endpoint.named
            if place.start == index
        ]
        if places:
            stop = max(place.stop for place, _ in places)  # "Acme Cloud" is no mention of Acme.
            slots.append(Slot("", frozenset(role for place, role in places if place.stop == stop), True))
            index = stop
            continue
        slots += _word_slots(
            words, index, frozenset(role for role in endpoints if index in endpoints[role].pronouns)
        )
        index += 1
    return slots


def _word_slots(words: Sequence[Word], index: int, roles: frozenset[str]) -> list[Slot]:
    word = words[index]
    if word.key in SILENT and not (index and word.text == "A"):  # But "plan A".
        return []
    if roles and word.key in POSSESSIVES and index + 1 < len(words) and words[index + 1].is_content:
        return [Slot(word.key, roles, True), Slot("'s")]  # "her brother" is "Dana's brother".
    is_name = bool(roles) or word.is_capitalised or word.key in ("i", "he", "she", "we", "they")
    return [Slot(word.key, roles, is_name and not (index == 0 and word.key in HEDGES))]


def qualifiers(slots: Sequence[Slot], among: frozenset[str]) -> set[str]:
    """Which of these words the slots hold, with every negation as "not". The month of May is no hedge."""
    found = {stem(slot.key) for slot in slots if slot.key in among and not slot.is_name}
    return found | {"not" for slot in slots if slot.key in NEGATIONS}


def matches[T](
    pattern: Sequence[T],
    slots: Sequence[Slot],
    fits: Callable[[Slot, T], bool],
    may_skip: Callable[[Sequence[Slot], Slot], bool],
) -> list[range]:
    """The stretches that hold the pattern in order. `may_skip` gets each gap and the slot after it."""
    if not pattern:
        return []
    found = [range(at, at + 1) for at, slot in enumerate(slots) if fits(slot, pattern[0])]
    for wanted in pattern[1:]:
        places = [at for at, slot in enumerate(slots) if fits(slot, wanted)]
        longer = (
            range(begun.start, at + 1)
            for begun in found[:_MAX_OPEN_MATCHES]
            for at in [at for at in places if at >= begun.stop][:_MAX_OPEN_MATCHES]
            if at == begun.stop or may_skip(slots[begun.stop : at], slots[at])
        )
        found = list(dict.fromkeys(longer))
    return found
