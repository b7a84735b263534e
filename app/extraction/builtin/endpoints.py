"""This module finds names in a text, and the endpoints of a fact that is stored word for word."""

from collections.abc import Iterator
from datetime import UTC, datetime

from app.domain.model.proposal import ProposedEntity
from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.clauses import read_clauses
from app.extraction.builtin.entities import Names
from app.extraction.builtin.phrases import Kind, Phrase
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.relations import relation_of
from app.extraction.builtin.topics import key_phrase
from app.extraction.names.secrets import without_secrets
from app.text.names import DEFAULT_RELATION
from app.text.sentences import sentences_of

# Dates are found only to keep them out of names, so any day will do.
_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)
_NO_VOCABULARY = Vocabulary()
_UNREADABLE = "(unreadable text)"


def names_in(text: str) -> list[ProposedEntity]:
    """Return the distinct names in the text, in order of appearance."""
    return _entities([phrase for sentence in _sentences(text) for phrase in _names(sentence)])


def guess_endpoints(text: str) -> tuple[ProposedEntity, str, ProposedEntity]:
    """Return a subject, relation and object: two of the text's names, or one name or key phrase twice."""
    found: list[Phrase] = []
    topic = ""
    for sentence in _sentences(without_secrets(text)):
        found += _names(sentence)
        if found and found[0].text != found[-1].text:
            if linked := _linked_names(sentence):
                return linked
            break
        topic = topic or key_phrase(sentence)
    endpoints = _entities(found) or [ProposedEntity(topic or _UNREADABLE)]
    return endpoints[0], DEFAULT_RELATION, endpoints[1] if len(endpoints) > 1 else endpoints[0]


def _sentences(text: str) -> Iterator[Sentence]:
    return (Sentence(sentence, _ANY_DAY, _NO_VOCABULARY) for sentence in sentences_of(text))


def _names(sentence: Sentence) -> list[Phrase]:
    return [phrase for phrase in sentence.phrases if phrase.kind is Kind.NAME]


def _entities(phrases: list[Phrase]) -> list[ProposedEntity]:
    names = Names(phrases, ())
    return list({entity.name: entity for entity in map(names.entity, phrases)}.values())


def _linked_names(sentence: Sentence) -> tuple[ProposedEntity, str, ProposedEntity] | None:
    if not sentence.is_english:
        return None
    reading = read_clauses(sentence.phrases)
    for link in reading.links:
        if link.subject.kind is link.object.kind is Kind.NAME and link.subject.text != link.object.text:
            names = Names((), reading.links)
            return names.entity(link.subject), relation_of(link, _NO_VOCABULARY), names.entity(link.object)
    return None
