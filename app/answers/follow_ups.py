"""Rewrites a follow-up such as "When does she take it?" into a question that stands alone. English only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.answers.group_reader import GroupReader
from app.answers.question import Question, content_terms
from app.domain.model.records import Entity
from app.domain.model.sessions import Turn
from app.store.records import entities

_KINDS = {
    word: kind
    for kind, words in {
        "she": "she her hers",
        "he": "he him his",
        "they": "they them their theirs",
        "it": "it its that this those these",
        "there": "there",
    }.items()
    for word in words.split()
}
_PERSONAL = ("she", "he")
_POSSESSIVE = ("his", "its", "their")
# "that" and "there" point back only at the end: not in "the team that owns it" or "is there a rule".
_PRONOUN = re.compile(
    r"\b(?:[Ss]he|[Hh](?:e|im|is|ers?)|[Tt]he(?:y|m|irs?)|[Ii]ts?)\b|\b(?:that|this|th[eo]se|there)(?=\W*$)"
)
_SAME_AGAIN = re.compile(r"\s*(?:(?:and\s+)?(?:what|how)\s+about|and)\b", re.IGNORECASE)
_BARE = re.compile(
    r"\W*(?:and\s+)?(?:(?:since|until|for|with|from|to|by)\s+)?"
    r"(?:why|when|where|whom?|what(?:\s+(?:else|for))?|which(?:\s+ones?)?"
    r"|how(?:\s+(?:often|long|much|many|so|come))?|anything\s+else|(?:tell\s+me\s+)?more)\W*",
    re.IGNORECASE,
)
_MAX_FOLLOW_UP_CHARS = 500
_MAX_TRIED = 3
_MAX_FOCUS = 8


@dataclass(frozen=True, slots=True)
class Resolution:
    question: Question
    referents: dict[str, Entity] = field(default_factory=dict)


async def resolve(reader: GroupReader, text: str, turns: Sequence[Turn]) -> Resolution:
    """A question that needs no history is returned as it is."""
    question = await reader.question(text)
    if not turns or len(text) > _MAX_FOLLOW_UP_CHARS:
        return Resolution(question)
    uuids = [uuid for turn in reversed(turns) for uuid in turn.focus]
    focus = (await reader.load(entities.by_uuid, uuids))[:_MAX_FOCUS]
    if _BARE.fullmatch(text) and focus:
        names = " ".join(entity.name for entity in focus[:2])
        return Resolution(await reader.question(f"{text} {names}", about=focus[0]))
    if _SAME_AGAIN.match(text) and _only_names(question):
        return await _asked_again(reader, question, turns)
    if _SAME_AGAIN.match(text) and not question.named and focus and not _PRONOUN.search(text):
        return Resolution(await reader.question(f"{focus[0].name} {text}", about=focus[0]))
    return await _with_pronouns_resolved(reader, question, focus, turns)


def _only_names(question: Question) -> bool:
    return bool(question.named) and question.terms <= question.name_terms


async def _asked_again(reader: GroupReader, question: Question, turns: Sequence[Turn]) -> Resolution:
    """For "What about Bob?": the last full question, with Bob in the place of whom it was about."""
    subject = question.named[0]
    for turn in reversed(turns):
        earlier = await reader.question(turn.query)
        if _BARE.fullmatch(turn.query) or (_SAME_AGAIN.match(turn.query) and _only_names(earlier)):
            continue
        alike = sorted(earlier.named, key=lambda entity: _is_person(entity) != _is_person(subject))
        replaced = re.compile(re.escape(alike[0].name), re.IGNORECASE) if alike else _PRONOUN
        text, count = replaced.subn(lambda _: subject.name, turn.query, count=1)
        return Resolution(await reader.question(text if count else f"{text} {subject.name}", about=subject))
    return Resolution(question)


async def _with_pronouns_resolved(
    reader: GroupReader, question: Question, focus: Sequence[Entity], turns: Sequence[Turn]
) -> Resolution:
    earlier = {kind: uuid for turn in turns for kind, uuid in turn.referents.items()}
    referents: dict[str, Entity] = {}
    kinds = [_KINDS[m[0].lower()] for m in _PRONOUN.finditer(question.text) if not _is_local(m, question)]
    # People are placed before things.
    for kind in sorted(dict.fromkeys(kinds), key=lambda kind: kind not in (*_PERSONAL, "they")):
        taken = {entity.uuid for entity in (*referents.values(), *question.named)}
        free = [entity for entity in focus if entity.uuid not in taken]
        # A pronoun keeps the meaning that it had in the last turn.
        free.sort(key=lambda entity: entity.uuid != turns[-1].referents.get(kind))
        candidates = _candidates(kind, free, earlier)
        if candidates:
            # Only the first pronoun is checked against memory: it decides whom the answer is about.
            referents[kind] = candidates[0] if referents else await _best(reader, question, candidates)
    if not referents:
        return Resolution(question)

    def name(match: re.Match[str]) -> str:
        entity = referents.get(_KINDS[match[0].lower()])
        if entity is None:
            return match[0]
        return f"{entity.name}'s" if match[0].lower() in _POSSESSIVE else entity.name

    first_kind, first = next(iter(referents.items()))
    # In "Does Bob take it?" the question is still about Bob.
    about = first if first_kind in _PERSONAL or not question.named else None
    return Resolution(await reader.question(_PRONOUN.sub(name, question.text), about=about), referents)


def _is_local(pronoun: re.Match[str], question: Question) -> bool:
    """Whether it can stand for someone whom the question has just named, as in "Does Dana like her job?"."""
    kind, before = _KINDS[pronoun[0].lower()], content_terms(question.text[: pronoun.start()])
    return kind != "there" and any(
        content_terms(entity.name) <= before and (kind == "they" or _is_person(entity) == (kind in _PERSONAL))
        for entity in question.named
    )


def _is_person(entity: Entity) -> bool:
    """Facts that a caller sends often have no labels, so a capital has to do."""
    return "Person" in entity.labels or (not entity.labels and entity.name[:1].isupper())


def _candidates(kind: str, focus: Sequence[Entity], earlier: dict[str, str]) -> list[Entity]:
    """The likeliest first. Someone who was "she" is not "he"."""
    if kind == "they":
        return list(focus)
    if kind in _PERSONAL:
        others = {earlier.get(other) for other in (*_PERSONAL, "it") if other != kind} - {earlier.get(kind)}
        return sorted(focus, key=lambda entity: (entity.uuid in others, not _is_person(entity)))
    people = {earlier.get(other) for other in _PERSONAL}
    things = [entity for entity in focus if entity.uuid not in people and "Person" not in entity.labels]
    if kind == "there":
        return sorted(things, key=lambda entity: not entity.name[:1].isupper())
    return sorted(things, key=_is_person)


async def _best(reader: GroupReader, question: Question, candidates: Sequence[Entity]) -> Entity:
    """The likeliest of the latest topics about whom memory has a fact with one of the question's words."""
    rivals = [entity for entity in candidates[:_MAX_TRIED] if _is_person(entity) == _is_person(candidates[0])]
    if len(rivals) > 1:
        for entity in rivals:
            hits = await reader.nearest(question.query, 5, touching=[entity.uuid], any_time=True)
            if any(question.covered_by(hit.fact) - question.name_terms for hit in hits):
                return entity
    return candidates[0]
