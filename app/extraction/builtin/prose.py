"""This module makes facts of the sentences of prose, mail and chat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import regex

from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.vocabulary import Vocabulary
from app.extraction.blocks.block import TextBlock, marked
from app.extraction.blocks.wording import labelled
from app.extraction.builtin.addressees import without_address
from app.extraction.builtin.clauses import ParsedSentence, read_clauses
from app.extraction.builtin.coordination import separate_clauses
from app.extraction.builtin.entities import Names
from app.extraction.builtin.follower import Follower
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import Kind, Phrase
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.relations import relation_of
from app.extraction.builtin.timelines import Timelines
from app.extraction.builtin.topics import is_informative, key_phrase
from app.extraction.builtin.wordlists import KIND_NOUNS, VAGUE_NOUNS
from app.text.dates import named_period
from app.text.names import DEFAULT_RELATION, name_key

MAX_FACTS_PER_SENTENCE = 12
_MAX_FACTS_PER_CHAT_SENTENCE = 5
_MAX_SUBJECT_LINKS = 4
_PRONOUNS = ("he", "she", "it", "they")
_POSSESSIVES = ("his", "her", "its", "their")
_FIRST_WORD = regex.compile(r"\p{L}+")


@dataclass(frozen=True, slots=True)
class _Clause:
    """A clause is a sentence, or a part of one that can be true on its own."""

    block: TextBlock
    sentence: Sentence
    reading: ParsedSentence


def prose_facts(
    blocks: Sequence[TextBlock], earlier: Sequence[TextBlock], now: datetime, vocabulary: Vocabulary
) -> list[ProposedFact]:
    """Return the facts of the blocks. The `earlier` ones only tell whom a pronoun means."""
    heard, said = (
        [clause for block in part for clause in _read(block, now, vocabulary)] for part in (earlier, blocks)
    )
    names = Names(
        (phrase for clause in (*heard, *said) for phrase in clause.reading.phrases),
        (link for clause in (*heard, *said) for link in clause.reading.links),
    )
    follower = Follower(names, " ".join(block.text for block in blocks) if heard else None)
    for clause in heard:
        follower.advance(clause.block.context, clause.reading)
    follower.end_turn()
    facts: list[ProposedFact] = []
    for clause in said:
        follower.advance(clause.block.context, clause.reading)
        stated = _SentenceFacts(clause, follower, vocabulary, clause.block.context.said_at or now).facts()
        facts += (marked(fact, clause.block) for fact in stated)
    return facts


def _read(block: TextBlock, now: datetime, vocabulary: Vocabulary) -> list[_Clause]:
    context = block.context
    now = context.said_at or now

    def clause_of(text: str) -> _Clause:
        sentence = Sentence(text, now, vocabulary, context.is_chat)
        phrases = without_address(sentence.phrases, context.is_chat)
        reading = read_clauses(phrases) if sentence.is_english else ParsedSentence([], phrases, [], {})
        return _Clause(block, sentence, reading)

    whole = clause_of(block.text)
    is_answer = context.section.endswith("?")  # Under a question, even "No." says something.
    if not is_answer and not is_informative(
        whole.sentence, without_address(whole.sentence.phrases, context.is_chat)
    ):
        return []
    parts = [] if block.has_quotation else separate_clauses(whole.sentence, whole.reading, now)
    return [clause_of(part) for part in parts] or [whole]


class _SentenceFacts:
    def __init__(self, clause: _Clause, follower: Follower, vocabulary: Vocabulary, now: datetime) -> None:
        self.block, self.sentence, self.reading = clause.block, clause.sentence, clause.reading
        self.follower = follower
        self.references = follower.references
        self.speaker = self.references.speaker
        self.vocabulary = vocabulary
        self.timelines = Timelines(self.sentence, now)
        self.period = named_period(self.sentence.text, now) if self.sentence.times else None
        self.text = self._text()

    def facts(self) -> list[ProposedFact]:
        facts = self._linked_facts()
        facts += self._mentions(facts)
        facts += self._subject_links(facts)
        distinct: dict[tuple[str, str, str], ProposedFact] = {}
        for fact in facts or [self._about_topic()]:
            key = name_key(fact.subject.name), fact.relation, name_key(fact.object.name)
            distinct.setdefault(key, fact)
        limit = _MAX_FACTS_PER_CHAT_SENTENCE if self.speaker else MAX_FACTS_PER_SENTENCE
        return list(distinct.values())[:limit]

    def _subject_links(self, facts: list[ProposedFact]) -> list[ProposedFact]:
        """Link a document's subject to each name in it once, so that expanding the subject finds them."""
        subject, linked = self.follower.subject, self.follower.linked_to_subject
        if subject is None:
            return []
        linked.add(subject.name)
        for fact in facts:
            if subject.name in (endpoints := {fact.subject.name, fact.object.name}):
                linked |= endpoints
        new = {entity.name: entity for entity in self._named() if entity.name not in linked}
        chosen = list(new.values())[:_MAX_SUBJECT_LINKS]
        linked.update(entity.name for entity in chosen)
        return [self._fact(subject, "MENTIONS", entity) for entity in chosen]

    def _named(self) -> list[ProposedEntity]:
        referents = (self.references.referent(p) for p in self.reading.phrases if p.kind is Kind.NAME)
        return [referent.entity for referent in referents if referent]

    def _linked_facts(self) -> list[ProposedFact]:
        # A question asserts none of its links, and neither do "no vendor …" and "neither Ana nor Ben …".
        is_denied = any(subject.determiner in ("no", "neither") for subject in self.reading.subjects)
        links = [] if self.sentence.is_question or is_denied else self.reading.links
        if self.block.has_quotation:  # Its "I" is somebody else.
            links = [link for link in links if link.subject.lower not in ("i", "we")]
        linked = [(link, fact) for link in links if (fact := self._linked(link))]
        # A link to a state's date would repeat the sentence as a fact that nothing ever ends.
        states = {link.clause for link, fact in linked if fact.state and link.verb and not link.verb.passive}
        linked = [(link, fact) for link, fact in linked if not (link.object.time and link.clause in states)]
        if self.speaker:
            own = [pair for pair in linked if pair[1].subject is self.speaker]
            linked = [pair for pair in linked if _is_worth_a_chat_fact(*pair)] or own[:1]
        else:
            linked = [pair for pair in linked if not _is_aside(pair[0])] or linked
        return [fact for _, fact in linked]

    def _text(self) -> str:
        """Return the fact's text, which names whom a pronoun means, or else what the text was just about."""
        text, block = self.sentence.text, self.block
        for subject in reversed(self.reading.subjects):
            word = _FIRST_WORD.match(text, subject.start)
            pronoun = word[0].lower() if word and subject.kind is Kind.PRONOUN else ""
            is_possessive = pronoun in _POSSESSIVES
            if not word or not (is_possessive or (pronoun in _PRONOUNS and not self._is_dummy(subject))):
                continue
            referent = self.references.referent(subject)
            if referent and referent.certain and referent.entity.name not in text:
                name = self.follower.shown_name(referent.entity) + ("'s" if is_possessive else "")
                text = f"{text[: subject.start]}[{name}]{text[word.end() :]}"
        if not block.context.title and (about := self._likely_topics(text)):
            return labelled(block.context.under(f"re {', '.join(about)}").label(), text)
        return block.fact_text(text)

    def _likely_topics(self, text: str) -> list[str]:
        """Return the earlier names that a sentence may be about, if it opens with a pronoun that stays."""
        first = text.partition(" ")[0].lower()
        names = [name for name in self.follower.last_names(first not in ("its", "their")) if name not in text]
        if first in ("he", "she") and self.reading.subjects:
            guess = self.references.referent(self.reading.subjects[0])
            return names if guess and names == [guess.entity.name] else []
        return names if first in _POSSESSIVES else []

    def _is_dummy(self, subject: Phrase) -> bool:
        """The word "it" often stands for nothing, as in "it is late" and "it takes time"."""
        return subject.lower == "it" and not any(
            link.subject is subject
            and (link.object.kind is not Kind.NOUN or not self.speaker)
            and link.object.kind is not Kind.PRONOUN
            for link in self.reading.links
        )

    def _fact(self, subject: ProposedEntity, relation: str, target: ProposedEntity) -> ProposedFact:
        return ProposedFact(
            text=self.text,
            subject=subject,
            relation=relation,
            object=target,
            start=self.block.start,
            end=self.block.end,
            period=self.period,
        )

    def _linked(self, link: Link) -> ProposedFact | None:
        link = self._with_plain_endpoints(link)
        subject, target = self.references.referent(link.subject), self.references.referent(link.object)
        if subject is None or target is None or subject.entity.name == target.entity.name:
            return None
        relation = relation_of(link, self.vocabulary)
        timing = self.timelines.timing(link, relation, self.reading.times.get(link.clause, ()))
        return replace(
            self._fact(subject.entity, relation, target.entity),
            valid_at=timing.valid_at,
            invalid_at=timing.invalid_at,
            state=timing.state,
        )

    def _with_plain_endpoints(self, link: Link) -> Link:
        """Make "my bike" the bike itself when the owner is the other endpoint, or is unknown."""
        if link.equates:
            link = replace(
                link,
                subject=self._as_role(link.subject, link.object),
                object=self._as_role(link.object, link.subject),
            )
        subject, target = link.subject, link.object
        owner = self.references.referent(subject)
        if subject.role and owner is None:
            link = replace(link, subject=_role_as_noun(subject))
        if target.role:
            target_owner = self.references.referent(target)
            is_own = owner is not None and target_owner is not None and owner.entity == target_owner.entity
            if is_own or target_owner is None or (target.kind is Kind.PRONOUN and not link.equates):
                link = replace(link, object=_role_as_noun(target))
        return link

    def _as_role(self, noun: Phrase, other: Phrase) -> Phrase:
        """In "The owner is Dana", the owner is that of whatever the text was about."""
        is_role = noun.kind is Kind.NOUN and noun.determiner == "the" and not noun.role
        is_specific = other.kind in (Kind.NAME, Kind.QUANTITY, Kind.TIME)
        topic = self.references.topic
        if is_role and is_specific and topic and topic.name != other.text:
            return Phrase(Kind.NAME, topic.name, role=noun.text)
        return noun

    def _mentions(self, facts: list[ProposedFact]) -> list[ProposedFact]:
        """Tie in the names that no link reached, so that each can be found in the graph."""
        reached = {endpoint.name for fact in facts for endpoint in (fact.subject, fact.object)}
        loose = [entity for entity in self._named() if entity.name not in reached]
        if self.speaker:
            return [self._fact(self.speaker, self._speech_relation(), entity) for entity in loose]
        if not loose:
            return []
        anchor = facts[0].subject if facts else self.follower.subject or self._subject() or loose[0]
        return [self._fact(anchor, DEFAULT_RELATION, entity) for entity in loose if entity != anchor]

    def _speech_relation(self) -> str:
        return "ASKS_ABOUT" if self.sentence.is_question else "MENTIONS"

    def _subject(self) -> ProposedEntity | None:
        for phrase in (*self.reading.subjects, *self.reading.phrases):
            if phrase.kind in (Kind.NAME, Kind.PRONOUN) and (referent := self.references.referent(phrase)):
                return referent.entity
        return None

    def _about_topic(self) -> ProposedFact:
        topic = ProposedEntity(key_phrase(self.sentence))
        subject = self.speaker or self._subject() or self.follower.subject or topic
        has_noun = any(
            phrase.kind is Kind.NOUN and phrase.text == topic.name and phrase.head not in VAGUE_NOUNS
            for phrase in self.sentence.phrases
        )
        relation = self._speech_relation() if self.speaker else DEFAULT_RELATION
        return self._fact(subject, relation, topic if has_noun else subject)


def _role_as_noun(phrase: Phrase) -> Phrase:
    """Return the role as a noun with no place in the sentence, so it is not looked up as its owner."""
    return Phrase(Kind.NOUN, phrase.role, start=-1)


def _is_aside(link: Link) -> bool:
    """Tell whether a link adds little, like "a company" in "Acme is a company based in Oslo"."""
    if link.verb is None or not link.verb.is_copula:
        return False
    if link.subject.kind is Kind.NOUN and link.preposition:
        return True
    return (
        link.object.kind is Kind.NOUN
        and not link.object.role
        and (link.object.lower in KIND_NOUNS or (not link.object.determiner and not link.subject.role))
    )


def _is_worth_a_chat_fact(link: Link, fact: ProposedFact) -> bool:
    is_lasting = fact.state is not None and link.subject.lower == "i"
    return is_lasting or Kind.NAME in (link.subject.kind, link.object.kind)
