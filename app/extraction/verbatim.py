"""External facts, rules and proposed rules are stored word for word."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from app.domain.model.authority import Source
from app.domain.model.jobs import ExternalFact
from app.domain.model.proposal import Proposal, ProposedEntity, ProposedFact
from app.domain.model.records import Change, Episode
from app.extraction.builtin.endpoints import guess_endpoints, names_in
from app.text.names import DEFAULT_RELATION, name_key
from app.text.sentences import sentence_spans
from app.text.terms import text_terms


def propose_verbatim(episode: Episode, external_facts: Sequence[ExternalFact]) -> Proposal:
    """Propose each external fact, or else the episode's whole content as one fact."""
    passages = _Passages(episode.content)
    stated = external_facts or [ExternalFact(content=episode.content)]
    return Proposal(tuple(_proposed(episode, fact, passages.supporting(fact.content)) for fact in stated))


def _proposed(episode: Episode, fact: ExternalFact, passage: tuple[int, int]) -> ProposedFact:
    is_rule = episode.propose or (fact.source or episode.source) is Source.APPROVED_RULE
    subject, relation, object_ = _endpoints(fact)
    return ProposedFact(
        text=fact.content,
        subject=_labelled(subject, fact.subject_labels),
        relation=fact.relation or relation,
        object=_labelled(object_, fact.object_labels),
        start=passage[0],
        end=passage[1],
        valid_at=fact.valid_at,
        invalid_at=fact.invalid_at,
        change=Change.EXCLUSIVE if fact.exclusive else Change.NONE,
        confidence=fact.confidence,
        source=fact.source,
        external_refs=fact.external_refs,
        pinned=is_rule and (episode.pinned if fact.pinned is None else fact.pinned),
        applies_to=(episode.applies_to if is_rule else ()) if fact.applies_to is None else fact.applies_to,
        metadata=fact.metadata,
    )


def _endpoints(fact: ExternalFact) -> tuple[ProposedEntity, str, ProposedEntity]:
    if fact.subject is not None and fact.object is not None:
        return ProposedEntity(fact.subject), DEFAULT_RELATION, ProposedEntity(fact.object)
    given = fact.subject or fact.object
    if given is None:
        return guess_endpoints(fact.content)
    known = ProposedEntity(given)
    other = next((name for name in names_in(fact.content) if name_key(name.name) != name_key(given)), known)
    return (known, DEFAULT_RELATION, other) if fact.subject else (other, DEFAULT_RELATION, known)


def _labelled(entity: ProposedEntity, labels: tuple[str, ...]) -> ProposedEntity:
    return replace(entity, labels=labels) if labels else entity


class _Passages:
    """This finds the part of an episode that best supports a text which it may not contain."""

    def __init__(self, content: str) -> None:
        self._content = content

    def supporting(self, text: str) -> tuple[int, int]:
        if (start := self._content.find(text)) >= 0:
            return start, start + len(text)
        wanted = set(text_terms(text))
        terms = self._terms_by_sentence
        return max(terms, key=lambda span: len(terms[span] & wanted), default=(0, len(self._content)))

    @cached_property
    def _terms_by_sentence(self) -> dict[tuple[int, int], set[str]]:
        content = self._content
        return {(start, end): set(text_terms(content[start:end])) for start, end in sentence_spans(content)}
