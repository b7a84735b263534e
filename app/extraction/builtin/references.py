"""What "I", "she", "it" and "the company" stand for."""

from dataclasses import dataclass

from app.domain.model.proposal import ProposedEntity
from app.extraction.builtin.clauses import Reading
from app.extraction.builtin.entities import Names, Nature
from app.extraction.builtin.phrases import Kind, Phrase
from app.extraction.builtin.wordlists import (
    KIND_NOUNS,
    MENS_NAMES,
    PERSON_NOUNS,
    PLACE_NOUNS,
    VAGUE_NOUNS,
    WOMENS_NAMES,
)

_FIRST_PERSON = ("i", "me", "we", "us")
_THIRD_PERSON = {"he": "he", "him": "he", "she": "she", "her": "she", "it": "it", "they": "they"}
_NEVER_CALLED = {"he": WOMENS_NAMES, "she": MENS_NAMES}
_REACH_SENTENCES = 3
_MAX_REMEMBERED = 24


@dataclass(frozen=True, slots=True)
class Referent:
    entity: ProposedEntity
    # False when another entity would fit too. Such a guess links, but neither rewrites nor ends anything.
    certain: bool = True


@dataclass(frozen=True, slots=True)
class _Mention:
    entity: ProposedEntity
    nature: Nature
    sentence: int
    is_subject: bool
    is_name: bool
    described_as: str = ""

    @property
    def is_topic(self) -> bool:
        return self.is_subject and self.is_name and self.nature is not Nature.PERSON


class References:
    """Follows one speaker's or author's text, sentence by sentence."""

    def __init__(self, names: Names, speaker: ProposedEntity | None) -> None:
        self.speaker = speaker
        self.topic: ProposedEntity | None = None  # The last named subject before this sentence.
        self._names = names
        self._mentions: list[_Mention] = []
        self._pronoun_of: dict[str, str] = {}
        self._sentence = 0
        self._resolved: dict[int, Referent | None] = {}

    def advance(self, reading: Reading) -> None:
        """Takes in the next sentence. Its phrases can then be looked up."""
        self._sentence += 1
        self._resolved = {}
        recent = self._mentions[-_MAX_REMEMBERED:]
        self._mentions = [seen for seen in recent if self._sentence - seen.sentence <= _REACH_SENTENCES]
        self.topic = next((seen.entity for seen in reversed(self._mentions) if seen.is_topic), None)
        for phrase in reading.phrases:
            if phrase.kind not in (Kind.NAME, Kind.NOUN, Kind.PRONOUN):
                continue
            referent = self._resolved[phrase.start] = self._resolve(phrase)
            is_subject = any(phrase is subject for subject in reading.subjects)
            self._remember(phrase, referent, is_subject)

    def referent(self, phrase: Phrase) -> Referent | None:
        if phrase.kind in (Kind.NOUN, Kind.PRONOUN):
            return self._resolved.get(phrase.start) or self._resolve(phrase)
        return Referent(self._names.entity(phrase)) if phrase.text else None

    def _remember(self, phrase: Phrase, referent: Referent | None, is_subject: bool) -> None:
        if phrase.role and (is_subject or phrase.role.lower() in PERSON_NOUNS):
            # After "my sister called", "she" is the sister, who has no name to offer.
            nature = Nature.PERSON if phrase.role.lower() in PERSON_NOUNS else Nature.THING
            role = ProposedEntity(phrase.role)
            self._mentions.append(_Mention(role, nature, self._sentence, is_subject=False, is_name=False))
        if referent is None or referent.entity is self.speaker:
            return
        entity = referent.entity
        is_name = phrase.kind is not Kind.NOUN or entity.name != phrase.text
        if is_name:
            nature = self._names.nature(entity.name)
        else:
            nature = Nature.PERSON if phrase.head in PERSON_NOUNS else Nature.THING
        if phrase.kind is Kind.PRONOUN:
            is_name = any(seen.is_name for seen in self._mentions if seen.entity == entity)
        if is_name or is_subject or nature is Nature.PERSON:
            self._mentions.append(
                _Mention(entity, nature, self._sentence, is_subject, is_name, phrase.described_as)
            )

    def _resolve(self, phrase: Phrase) -> Referent | None:
        if phrase.kind is Kind.NAME:
            return Referent(self._names.entity(phrase))
        if phrase.kind is Kind.NOUN:
            return self._described(phrase)
        if phrase.lower in _FIRST_PERSON:
            return Referent(self.speaker) if self.speaker else None
        pronoun = _THIRD_PERSON.get(phrase.lower)
        return self._antecedent(pronoun) if pronoun else None

    def _described(self, noun: Phrase) -> Referent | None:
        if noun.head in VAGUE_NOUNS:
            return None
        if noun.determiner in ("the", "this", "that") and noun.lower in KIND_NOUNS:
            things = [seen for seen in self._mentions if seen.is_name and seen.nature is not Nature.PERSON]
            called = [
                seen
                for seen in things
                if noun.lower in (*seen.entity.name.lower().split(), seen.described_as)
            ]
            if called or noun.lower not in PLACE_NOUNS:
                things = called or [seen for seen in things if seen.is_subject] or things
            if things:
                return Referent(things[-1].entity, certain=False)
        return Referent(ProposedEntity(noun.text))

    def _antecedent(self, pronoun: str) -> Referent | None:
        if pronoun == "they" and self.speaker:
            return None  # In chat this mostly means something that another turn said.
        fitting = [seen for seen in self._mentions if self._fits(seen, pronoun)]
        if not fitting:
            return None
        latest = [seen for seen in fitting if seen.sentence == fitting[-1].sentence]
        subjects = [seen for seen in fitting if seen.is_subject]
        chosen = (subjects or latest)[-1]
        if not chosen.is_subject and (pronoun == "they" or (pronoun == "it" and self.speaker)):
            return None
        rivals = {
            seen.entity.name
            for seen in fitting
            if seen.sentence >= chosen.sentence and (seen.is_subject or pronoun in ("he", "she"))
        }
        is_known_fit = chosen.nature is (Nature.THING if pronoun == "it" else Nature.PERSON)
        # Chat often means someone from another turn, so there a mere subject is not enough.
        stands_out = (is_known_fit and (chosen.is_subject or len(latest) == 1)) or (
            chosen.is_subject and not self.speaker
        )
        certain = chosen.is_name and rivals <= {chosen.entity.name} and stands_out
        if certain and pronoun != "they":
            self._pronoun_of[chosen.entity.name] = pronoun
        return Referent(chosen.entity, certain)

    def _fits(self, seen: _Mention, pronoun: str) -> bool:
        given_name = seen.entity.name.lower().partition(" ")[0]
        if pronoun != "they" and self._pronoun_of.get(seen.entity.name, pronoun) != pronoun:
            return False
        if given_name in _NEVER_CALLED.get(pronoun, ()):
            return False
        return seen.nature is not (Nature.THING if pronoun in ("he", "she") else Nature.PERSON)
