"""These rules take a name out of memory once no episode says it any more.

An entity outlives the episode that named it when later ones say only "Mary" or "she".
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.domain.model.records import Entity, EntityRef, Episode
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft
from app.text.names import name_key

UNNAMED = "someone"

_WORD = re.compile(r"[^\W_]+")
# The extractor writes a name in brackets in place of a pronoun, and may have it from an earlier turn.
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_PRONOUNS = frozenset({"he", "him", "his", "she", "her"})


def words_in(*texts: str | None) -> set[str]:
    """Return the words of some texts, whatever their case."""
    return {word for text in texts if text for word in _WORD.findall(name_key(text))}


def episode_words(episode: Episode) -> set[str]:
    """Return the words from which an episode's names can come."""
    return words_in(episode.content, episode.speaker, episode.name, episode.user_id)


class NameSupport:
    """This class gathers, from an entity's remaining facts, which words of its names are still said."""

    def __init__(self, entity: Entity, withdrawn_words: set[str]) -> None:
        self.entity = entity
        self._spellings = (entity.name, *entity.short_forms)
        self._words = words_in(*self._spellings)
        self._said: set[str] = set()
        self._doubted = self._words & withdrawn_words

    @property
    def lost_words(self) -> set[str]:
        """Return the words that only withdrawn text has said so far."""
        return self._doubted - self._said

    @property
    def lost_spellings(self) -> list[str]:
        return [spelling for spelling in self._spellings if words_in(spelling) & self.lost_words]

    def read_text(self, fact: TrackedFact) -> None:
        self._said |= self._words & words_in(_BRACKETED.sub(" ", fact.text))

    def read_episodes(self, fact: TrackedFact, words: Sequence[set[str]]) -> None:
        """Take in the words of each episode behind a fact."""
        said = {word for episode in words for word in self._words & episode}
        is_by_pronoun = fact.place is not None and any(_PRONOUNS & episode for episode in words)
        if said or (is_by_pronoun and fact.session_ids and not self.entity.aliases):
            self._said |= said
        else:  # A caller, an ontology or a merge gave this fact its name, and is a source of it.
            self._said |= self._words

    def remaining_name(self) -> str | None:
        """Return the name, or else the fullest other spelling that is still said, or else None."""
        if self.entity.name not in self.lost_spellings:
            return self.entity.name
        said = (spelling for spelling in self._spellings if words_in(spelling) <= self._said)
        return max(said, key=len, default=None)


def drop_lost_spellings(draft: Draft, support: NameSupport) -> None:
    """Take the lost spellings off the entity, and rename it if its name is among them."""
    entity, lost = support.entity, support.lost_spellings
    name = support.remaining_name() or f"{UNNAMED} ({entity.uuid[:8]})"
    forms = tuple(form for form in entity.short_forms if form not in lost and form != name)
    draft.put_entity(replace(entity, name=name, short_forms=forms))


def rename_endpoints(draft: Draft, renamed: Iterable[Entity]) -> None:
    """Put the new names in the draft's facts and their history. No claim changes, so any actor may."""
    refs = {entity.uuid: entity.ref for entity in renamed}

    def current(endpoints: tuple[EntityRef, EntityRef]) -> tuple[EntityRef, EntityRef]:
        return refs.get(endpoints[0].uuid, endpoints[0]), refs.get(endpoints[1].uuid, endpoints[1])

    for fact in [fact for fact in draft.facts.current.values() if not fact.endpoint_uuids.isdisjoint(refs)]:
        subject, object_ = current((fact.subject, fact.object))
        history = tuple(
            replace(version, former_ends=current(version.former_ends)) if version.former_ends else version
            for version in fact.history
        )
        draft.put_fact(replace(fact, subject=subject, object=object_, history=history))


def bracketed(name: str) -> tuple[str, str]:
    """Return a name as it stands in a fact's text in place of "she" and of "her"."""
    return f"[{name}]", f"[{name}'s]"


def replace_borrowed_names(draft: Draft, uuid: str, own_words: set[str], names: dict[str, str]) -> None:
    """Replace the lost names in a fact's text, unless its own episodes say them."""
    fact = draft.fact(uuid)

    def remaining(match: re.Match[str]) -> str:
        name = match[0][1:-1].removesuffix("'s")
        is_lost = name in names and not words_in(name) <= own_words
        return match[0].replace(name, names[name], 1) if is_lost else match[0]

    if (text := _BRACKETED.sub(remaining, fact.text)) != fact.text:
        draft.put_fact(replace(fact, text=text))
