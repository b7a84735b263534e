"""This module finds what "I", "she", "it" and "the company" stand for."""

from dataclasses import dataclass

from app.domain.model.proposal import ProposedEntity
from app.extraction.builtin.clauses import ParsedSentence
from app.extraction.builtin.entities import Names, Nature
from app.extraction.builtin.phrases import Kind, Phrase, head_of
from app.extraction.builtin.wordlists import KIND_NOUNS, VAGUE_NOUNS
from app.extraction.names.labels import PERSON, label_of_noun
from app.extraction.names.wordlists import MEN_NOUNS, PERSON_NOUNS, PLACE_NOUNS, WOMEN_NOUNS
from app.text.given_names import pronoun_for

_THIRD_PERSON = {"he": "he", "him": "he", "she": "she", "her": "she", "it": "it", "they": "they"}
_REACH_SENTENCES = 3
_REACH_TURNS = 3
_MAX_REMEMBERED = 24


@dataclass(frozen=True, slots=True)
class Referent:
    """The entity that a phrase stands for."""

    entity: ProposedEntity
    # False when another entity would fit too. Such a guess links, but neither rewrites nor ends anything.
    certain: bool = True


@dataclass(frozen=True, slots=True)
class _Mention:
    entity: ProposedEntity
    nature: Nature
    turn: int
    sentence: int
    is_subject: bool
    is_name: bool

    @property
    def is_topic(self) -> bool:
        return self.is_subject and self.is_name and self.nature is not Nature.PERSON


class References:
    """Follows a text or a conversation, sentence by sentence. Setting `speaker` starts a new turn.

    `organization` is whom "we" means, if not the speaker. `topic` is what the whole text is about.
    """

    def __init__(
        self,
        names: Names,
        speaker: ProposedEntity | None,
        *,
        organization: ProposedEntity | None = None,
        topic: ProposedEntity | None = None,
    ) -> None:
        self.organization = organization
        self.topic = topic  # The last named subject before this sentence, or else the text's own topic.
        self._text_topic = topic
        self._names = names
        self._mentions: list[_Mention] = []
        self._pronoun_of: dict[str, str] = {}
        self._doubted: set[tuple[str, str]] = set()  # A name, and a pronoun that may mean someone else.
        self._speakers: set[str] = set()
        self._turn = self._sentence = 0
        self._resolved: dict[int, Referent | None] = {}
        self.speaker = speaker

    @property
    def speaker(self) -> ProposedEntity | None:
        return self._speaker

    @speaker.setter
    def speaker(self, speaker: ProposedEntity | None) -> None:
        self._speaker = speaker
        self._turn += 1
        if speaker:
            self._speakers.update((speaker.name, *speaker.short_forms))

    def advance(self, sentence: ParsedSentence) -> None:
        """Take in the next sentence. Its phrases can then be looked up."""
        self._sentence += 1
        self._resolved = {}
        self._mentions = list(filter(self._is_in_reach, self._mentions[-_MAX_REMEMBERED:]))
        topics = (seen.entity for seen in reversed(self._this_turn()) if seen.is_topic)
        self.topic = next(topics, self._text_topic)
        for phrase in sentence.phrases:
            if phrase.kind in (Kind.NAME, Kind.NOUN, Kind.PRONOUN):
                is_subject = any(phrase is subject for subject in sentence.subjects)
                referent = self._resolved[phrase.start] = self._resolve(phrase, is_subject)
                self._remember(phrase, referent, is_subject)

    def referent(self, phrase: Phrase) -> Referent | None:
        if phrase.kind in (Kind.NOUN, Kind.PRONOUN):
            return self._resolved[phrase.start] if phrase.start in self._resolved else self._resolve(phrase)
        if phrase.kind is Kind.NAME and phrase.start in self._resolved and phrase.lower in KIND_NOUNS:
            return self._resolved[phrase.start]
        return Referent(self._names.entity(phrase)) if phrase.text else None

    def _is_in_reach(self, seen: _Mention) -> bool:
        if self.speaker and seen.nature is not Nature.THING:
            return self._turn - seen.turn <= _REACH_TURNS
        return seen.turn == self._turn and self._sentence - seen.sentence <= _REACH_SENTENCES

    def _this_turn(self) -> list[_Mention]:
        near = self._sentence - _REACH_SENTENCES
        return [seen for seen in self._mentions if seen.turn == self._turn and seen.sentence >= near]

    def _remember(self, phrase: Phrase, referent: Referent | None, is_subject: bool) -> None:
        turn, sentence = self._turn, self._sentence
        is_person = head_of(phrase.role) in PERSON_NOUNS
        if phrase.role and (is_subject or is_person):
            # After "my sister called", "she" is the sister, who has no name to offer.
            nature = Nature.PERSON if is_person else Nature.THING
            self._mentions.append(_Mention(ProposedEntity(phrase.role), nature, turn, sentence, False, False))
        if referent is None or referent.entity is self.speaker:
            return
        entity = referent.entity
        is_name = phrase.kind is not Kind.NOUN or entity.name != phrase.text
        if is_name:
            nature = self._nature(entity)
        else:
            nature = Nature.PERSON if phrase.head in PERSON_NOUNS else Nature.THING
        if phrase.kind is Kind.PRONOUN:
            named = (seen.entity for seen in self._mentions if seen.is_name)
            is_name = entity in (*named, self._text_topic, self.organization)
            if not referent.certain and self.speaker:
                return  # A guess must not make the next guess look sure.
        if gender := _pronoun_of_noun(phrase.described_as):
            self._pronoun_of[entity.name] = gender
        if is_name or is_subject or nature is Nature.PERSON:
            self._mentions.append(_Mention(entity, nature, turn, sentence, is_subject, is_name))

    def _nature(self, entity: ProposedEntity) -> Nature:
        if entity.labels:
            return Nature.PERSON if PERSON in entity.labels else Nature.THING
        return self._names.nature(entity.name)

    def _resolve(self, phrase: Phrase, is_subject: bool = False) -> Referent | None:
        if phrase.kind is Kind.NAME:
            is_kind = phrase.lower in KIND_NOUNS and phrase.determiner == "the"  # "The Company"
            return (is_kind and self._described(phrase)) or Referent(self._names.entity(phrase))
        if phrase.kind is Kind.NOUN:
            if phrase.head in VAGUE_NOUNS:
                return None
            return self._described(phrase) or Referent(self._names.entity(phrase))
        if phrase.lower in ("i", "me", "we", "us"):
            meant = (self.organization if phrase.lower in ("we", "us") else None) or self.speaker
            return Referent(meant) if meant else None
        pronoun = _THIRD_PERSON.get(phrase.lower)
        if pronoun in ("he", "she"):
            return self._person(phrase, pronoun, is_subject)
        return self._thing(pronoun) if pronoun else None

    def _described(self, noun: Phrase) -> Referent | None:
        """Return the earlier name that "the company" means, if one was called so or may be of that kind."""
        if noun.determiner not in ("the", "this", "that"):
            return None
        things = [seen for seen in self._this_turn() if seen.is_name and seen.nature is not Nature.PERSON]
        entities = [*filter(None, [self._text_topic]), *(seen.entity for seen in things)]
        fitting = [entity for entity in entities if self._names.is_called(entity.name, noun.lower)]
        if not fitting and " " not in noun.text:
            label = label_of_noun(noun.lower)
            fitting = [entity for entity in entities if label in entity.labels and label != PERSON]
            if not fitting and noun.lower in KIND_NOUNS - PLACE_NOUNS:
                unlabelled = [seen for seen in things if not seen.entity.labels or label is None]
                fitting = [seen.entity for seen in [s for s in unlabelled if s.is_subject] or unlabelled]
        return Referent(fitting[-1], certain=False) if fitting else None

    def _thing(self, pronoun: str) -> Referent | None:
        if pronoun == "they" and self.speaker:
            return None  # In chat this mostly means something that another turn said.
        fitting = [seen for seen in self._this_turn() if self._fits(seen, pronoun)]
        if not fitting:
            return self._topic_as(pronoun)
        chosen = ([seen for seen in fitting if seen.is_subject] or fitting)[-1]
        if not chosen.is_subject and (pronoun == "they" or self.speaker):
            return None
        rivals = {
            seen.entity.name for seen in fitting if seen.sentence >= chosen.sentence and seen.is_subject
        }
        is_known_fit = chosen.nature is Nature.THING and pronoun == "it"
        is_alone = sum(seen.sentence == fitting[-1].sentence for seen in fitting) == 1
        stands_out = (is_known_fit and (chosen.is_subject or is_alone)) or (
            chosen.is_subject and not self.speaker
        )
        certain = chosen.is_name and rivals <= {chosen.entity.name} and stands_out
        if certain and pronoun == "it":
            self._pronoun_of[chosen.entity.name] = pronoun
        return Referent(chosen.entity, certain)

    def _person(self, phrase: Phrase, pronoun: str, is_subject: bool) -> Referent | None:
        fitting = [seen for seen in self._mentions if self._fits(seen, pronoun)]
        own_subjects = {s.entity.name for s in fitting if s.is_subject and s.sentence == self._sentence}
        if not is_subject and (not phrase.role or self.speaker):
            # In "Dr Okoro called her" and, in chat, "Dr Okoro upped her dose", she may be someone else.

            self._doubted.update((name, pronoun) for name in own_subjects if not self._gender(name))
            fitting = [seen for seen in fitting if phrase.role or seen.entity.name not in own_subjects]
        fitting = [seen for seen in fitting if (seen.entity.name, pronoun) not in self._doubted]
        if not fitting:
            return self._topic_as(pronoun)
        near = [seen for seen in self._this_turn() if seen in fitting]
        chosen = ([seen for seen in near or fitting if seen.is_subject] or near or fitting)[-1]
        name = chosen.entity.name
        if not self._gender(name) and self._is_contested(phrase, name):
            return None
        # Someone from an earlier turn is a rival, unless this turn names a person who is known to fit.
        since = chosen.sentence if near and (self._gender(name) or not self.speaker) else 0
        rivals = {seen.entity.name for seen in fitting if seen.sentence >= since} - {name}
        # Chat often means someone from further back, so there a mere subject is not enough.
        stands_out = chosen.nature is Nature.PERSON or (chosen.is_subject and not self.speaker)
        if chosen.is_name and stands_out and not rivals:
            self._pronoun_of[name] = pronoun
            return Referent(chosen.entity)
        return Referent(chosen.entity, certain=False) if near else None

    def _is_contested(self, phrase: Phrase, name: str) -> bool:
        """Return whether "he" and "she" both occur nearby, with nobody else to be the other one."""
        others = (
            seen for seen in self._mentions if seen.entity.name != name and seen.nature is Nature.PERSON
        )
        is_doubted = any((name, pronoun) in self._doubted for pronoun in ("he", "she"))
        return self._names.has_both_genders_near(phrase) and not any(others) and not is_doubted

    def _topic_as(self, pronoun: str) -> Referent | None:
        topic = self._text_topic
        if topic and self._fits(_Mention(topic, self._nature(topic), 0, 0, True, True), pronoun):
            return Referent(topic, certain=pronoun in ("he", "she") and PERSON in topic.labels)
        return None

    def _gender(self, name: str) -> str | None:
        return self._pronoun_of.get(name) or pronoun_for(name) or _pronoun_of_noun(head_of(name))

    def _fits(self, seen: _Mention, pronoun: str) -> bool:
        name = seen.entity.name
        if pronoun in ("it", "they"):
            is_taken = pronoun == "it" and self._pronoun_of.get(name, "it") != "it"
            # "They" also fits "J.P. Morgan", whose name only looks like a person's.
            is_group = pronoun == "they" and self._gender(name) is None
            return is_group or (seen.nature is not Nature.PERSON and not is_taken)
        # Those who take part in a conversation are "I" and "you".
        is_present = name in self._speakers and seen.turn != self._turn
        return seen.nature is not Nature.THING and self._gender(name) in (None, pronoun) and not is_present


def _pronoun_of_noun(noun: str) -> str | None:
    return "she" if noun in WOMEN_NOUNS else "he" if noun in MEN_NOUNS else None
