"""This module names a link's relation."""

from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import Kind
from app.text.names import DEFAULT_RELATION, MAX_RELATION_CHARS, name_key, relation_name


def relation_of(link: Link, vocabulary: Vocabulary) -> str:
    relation_words = _words(link)
    if vocabulary.relations:
        for spelling in _spellings(link, relation_words):
            if known := vocabulary.relations.get(name_key(spelling)):
                return known
    return relation_from(" ".join(relation_words))


def relation_from(text: str) -> str:
    return relation_name(text)[:MAX_RELATION_CHARS].rstrip("_") or DEFAULT_RELATION


def _words(link: Link) -> list[str]:
    subject_role, object_role = link.subject.role.lower(), link.object.role.lower()
    if link.equates and subject_role and link.words in (["is"], ["was"]):
        return ["has" if link.words == ["is"] else "had", subject_role]
    relation_words = [subject_role, *link.words] if subject_role else link.words
    if object_role:
        return [*relation_words, object_role, "of"]
    if link.equates and link.object.kind is Kind.NOUN and link.object.determiner in ("a", "an"):
        return [*relation_words, "a"]
    if link.object.determiner == "no":
        return [*relation_words, "no"]
    return relation_words


def _spellings(link: Link, relation_words: list[str]) -> list[str]:
    """Return the labels under which an ontology may know this relation."""
    phrase = " ".join(relation_words)
    spellings = [phrase, f"is {phrase}", f"was {phrase}", f"has {phrase}"]
    if relation_words[0] in ("is", "was", "has", "had"):
        spellings.append(" ".join(relation_words[1:]))
    verb = link.verb
    if verb and not (verb.negated or verb.modal or verb.lead or link.subject.role or link.object.role):
        spellings += [" ".join([form, *link.words[1:]]) for form in (verb.word, verb.base)]
    return spellings
