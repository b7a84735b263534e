"""This module tells whether a phrase may be a place, since people also "move to" tools and departments."""

from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.names.places import is_known_place
from app.extraction.names.wordlists import ORGANIZATION_WORDS, TECHNOLOGIES
from app.text.lexicon import listed_tag
from app.text.listings import words

_NOT_PLACES = (
    ORGANIZATION_WORDS
    | TECHNOLOGIES
    | words(
        """marketing sales engineering finance support operations product design legal security management
        team plan tier platform project enterprise pro premium windows android azure slack teams zoom python
        rust java go salesforce stripe notion google microsoft amazon apple oracle cloud"""
    )
)
_SHORT_PLACES = words("US USA UK UAE NYC LA SF DC U.S. U.K.")


def may_be_place(phrase: Phrase) -> bool:
    first = phrase.words[0]
    if is_known_place(" ".join(word.text for word in phrase.words)):
        return True
    if any(word.lower.rstrip(".") in _NOT_PLACES for word in phrase.words):
        return False
    if phrase.kind is Kind.WORD:  # A name typed in lower case.
        return not phrase.determiner and not listed_tag(first.lower)
    is_address = phrase.kind is Kind.CODE and first.tag == "CD"
    return is_address or first.text in _SHORT_PLACES or (phrase.kind is Kind.NAME and first.text.istitle())
