"""A judge turns what a model claims about one chunk into supported facts and rejections."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from app.domain.model.proposal import ProposedEntity, ProposedFact, Rejection
from app.domain.model.vocabulary import Vocabulary
from app.extraction.blocks.block import marked
from app.extraction.blocks.wording import RECORD_STATE
from app.extraction.llm.chunks import Chunk, Passage
from app.extraction.llm.grounding.mentions import (
    Mentions,
    PassageWords,
    grounded_name,
    mentions_of,
    places_of,
)
from app.extraction.llm.grounding.rejections import rejection
from app.extraction.llm.grounding.slots import OBJECT, SUBJECT, Slot, slots_of
from app.extraction.llm.grounding.support import supports_relation, supports_wording
from app.extraction.llm.grounding.times import grounded_end, grounded_start
from app.extraction.llm.grounding.words import content_stems, printable, words_of
from app.text.dates import named_period
from app.text.names import DEFAULT_RELATION, MAX_RELATION_CHARS, name_key, relation_name

_MAX_WORDING_CHARS = 1000


@dataclass(frozen=True, slots=True)
class Claim:
    """All that a model may say about a fact. It has no place for a source, an approval or a tag."""

    subject: str
    relation: str
    object: str
    text: str | None = None
    # In UTC, as Graphiti gives them.
    valid_at: datetime | None = None
    invalid_at: datetime | None = None

    @property
    def names(self) -> dict[str, str]:
        """Return the name of each endpoint, by its role."""
        return {SUBJECT: self.subject, OBJECT: self.object}

    def __str__(self) -> str:
        return self.text or f"{self.subject} {self.relation} {self.object}"


@dataclass(frozen=True, slots=True)
class _Support:
    """What one passage bears out of a claim."""

    passage: Passage
    wording: str | None
    relation: str | None
    twin: ProposedFact | None  # The rule-based fact between the same two endpoints.
    shared_words: int

    @property
    def strength(self) -> tuple[bool, bool, bool, int]:
        return bool(self.wording), bool(self.relation), bool(self.twin), self.shared_words


def endpoint_keys(fact: ProposedFact) -> set[str]:
    return {name_key(fact.subject.name), name_key(fact.object.name)}


def _overlapping(facts: Iterable[ProposedFact], part: Chunk | Passage) -> list[ProposedFact]:
    return [fact for fact in facts if fact.start < part.end and part.start < fact.end]


class Judge:
    """Judges claims about one chunk, and collects in `rejected`. `rule_facts` are the fallback's."""

    def __init__(
        self,
        chunk: Chunk,
        reference_time: datetime,
        vocabulary: Vocabulary,
        rule_facts: Sequence[ProposedFact],
    ) -> None:
        self.chunk = chunk
        self.rejected: list[Rejection] = []
        self._reference_time = reference_time
        self._vocabulary = vocabulary
        self._sources = [PassageWords(passage) for passage in chunk.passages]
        self._rule_facts = [fact for fact in _overlapping(rule_facts, chunk) if fact.state != RECORD_STATE]

    def reject(self, kind: str, text: str, reason: str) -> None:
        self.rejected.append(rejection(kind, text, reason))

    def name(self, proposed: str) -> str | None:
        name = grounded_name(proposed, self._sources, self._vocabulary)
        if name is None:
            self.reject("entity", proposed, "the episode does not name it")
        return name

    def facts(self, claims: Iterable[Claim]) -> list[ProposedFact]:
        return list(dict.fromkeys(fact for claim in claims if (fact := self._fact(claim))))

    def _fact(self, claim: Claim) -> ProposedFact | None:
        subject, target = self.name(claim.subject), self.name(claim.object)
        if subject is None or target is None:
            self.reject("fact", str(claim), "the episode does not name both of its ends")
            return None
        claim = replace(claim, subject=subject, object=target)
        stems = content_stems(words_of(str(claim)))
        supports = (self._support(claim, stems, source) for source in self._sources)
        best = max(supports, key=lambda support: support.strength)
        if not (best.wording or best.relation or best.twin):
            self.reject("fact", str(claim), "no passage supports it")
            return None
        if claim.text and not best.wording:
            self.reject(
                "fact", claim.text, "the passage does not support this wording; its own words are kept"
            )
        if not best.relation and claim.relation != DEFAULT_RELATION:
            link = f"{subject} {claim.relation} {target}"
            self.reject("fact", link, "the passage does not support this relation name")
        return marked(self._dated(self._built(claim, best), claim, best.passage), best.passage.block)

    def _support(self, claim: Claim, stems: set[str], source: PassageWords) -> _Support:
        passage = source.passage
        endpoints = {role: mentions_of(name, source, self._vocabulary) for role, name in claim.names.items()}
        keys = {name_key(name) for name in claim.names.values()}
        twin = next(
            (fact for fact in _overlapping(self._rule_facts, passage) if endpoint_keys(fact) == keys), None
        )
        if not (twin or all(endpoints.values())):
            return _Support(passage, None, None, None, 0)
        slots = slots_of(source.words, endpoints)
        shared = len(content_stems(source.words) & stems)
        if not (slots and all(endpoints.values())):
            return _Support(passage, None, None, twin, shared)
        return _Support(passage, self._wording(claim, slots), self._relation(claim, slots), twin, shared)

    def _wording(self, claim: Claim, passage: Sequence[Slot]) -> str | None:
        if not claim.text or len(claim.text) > _MAX_WORDING_CHARS:
            return None
        text = printable(claim.text)
        words = words_of(text)
        endpoints = {
            role: Mentions(places_of(name, words, self._vocabulary)) for role, name in claim.names.items()
        }
        wording = slots_of(words, endpoints)
        says_something = any(slot.key.isalnum() for slot in wording)
        return (
            text
            if all(endpoints.values()) and says_something and supports_wording(passage, wording)
            else None
        )

    def _relation(self, claim: Claim, passage: Sequence[Slot]) -> str | None:
        relation = relation_name(claim.relation)
        if not relation or len(relation) > MAX_RELATION_CHARS:
            return None
        known = self._vocabulary.relations
        preferred = known.get(name_key(relation.replace("_", " ")), relation)
        phrases = [relation, *(phrase for phrase, name in known.items() if name == preferred)]
        return preferred if any(supports_relation(passage, phrase) for phrase in phrases) else None

    def _built(self, claim: Claim, support: _Support) -> ProposedFact:
        twin, passage = support.twin, support.passage
        wording = support.wording and not passage.block.has_quotation and passage.reworded(support.wording)
        if twin:
            # The twin brings state and period, which a model does not give.
            same_direction = name_key(twin.subject.name) == name_key(claim.subject)
            fact = replace(twin, text=wording or twin.text)
            if wording:
                fact = replace(fact, start=passage.start, end=passage.end)
            if support.relation and same_direction:
                return replace(fact, relation=support.relation)
            if support.relation and not twin.state:
                return replace(fact, subject=twin.object, relation=support.relation, object=twin.subject)
            return fact
        return ProposedFact(
            text=wording or passage.own_words,
            subject=self._entity(claim.subject),
            relation=support.relation or DEFAULT_RELATION,
            object=self._entity(claim.object),
            start=passage.start,
            end=passage.end,
            period=named_period(passage.text, passage.block.context.said_at or self._reference_time),
        )

    def _entity(self, name: str) -> ProposedEntity:
        """With the labels and short forms that the rules found, if they saw it too."""
        seen = (endpoint for fact in self._rule_facts for endpoint in (fact.subject, fact.object))
        return next(
            (endpoint for endpoint in seen if name_key(endpoint.name) == name_key(name)), ProposedEntity(name)
        )

    def _dated(self, fact: ProposedFact, claim: Claim, passage: Passage) -> ProposedFact:
        now = passage.block.context.said_at or self._reference_time
        # Graphiti asks for the reference time when the text names none, and that is our default too.
        if claim.valid_at and abs(claim.valid_at - self._reference_time) < timedelta(seconds=1):
            claim = replace(claim, valid_at=None)
        start = claim.valid_at and grounded_start(claim.valid_at, passage.text, now)
        end = claim.invalid_at and grounded_end(claim.invalid_at, passage.text, now)
        valid_at = start or fact.valid_at
        if end and valid_at and end <= valid_at:
            end = None
        for field, given, kept in (
            ("valid_at", claim.valid_at, start),
            ("invalid_at", claim.invalid_at, end),
        ):
            if given and not kept:
                self.reject("fact", str(claim), f"the passage does not name its {field}, {given.date()}")
        invalid_at = end or fact.invalid_at
        if invalid_at and valid_at and invalid_at <= valid_at:
            return fact  # The model's start and the rules' end disagree.
        return replace(fact, valid_at=valid_at, invalid_at=invalid_at)
