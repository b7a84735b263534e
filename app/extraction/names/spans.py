"""These rules find where a name ends, given the word at which it starts."""

import re

from app.extraction.names.codes import is_identifier, is_service_name
from app.extraction.names.wordlists import (
    JOB_TITLES,
    MEASURES,
    NAME_PARTICLES,
    ORGANIZATION_WORDS,
    PLACE_ENDINGS,
    PLACE_WORDS,
)
from app.text.given_names import given_name_in
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.spellings import LEGAL_SUFFIXES
from app.text.tokens import Token, token_at

_MAX_NAME_TOKENS = 10
_REGNAL_NUMBER = re.compile(r"[IVX]{1,5}")
_NAMED_AFTER_PEOPLE = PLACE_ENDINGS | words("hospital college school church cathedral university")
_YEAR = re.compile(r"(?:19|20)\d\d")


def is_nationality(token: Token) -> bool:
    """Return whether a capitalised word is an adjective such as "Danish", which names nothing."""
    if token.text in ("American", "African", "European", "English", "German", "Indian", "Italian"):
        return True  # The lexicon lists these as nouns.
    return (
        listed_tag(token.text) == "JJ"
        and listed_tag(token.lower) in (None, "JJ", "NN", "NNP")
        and token.lower.endswith(("an", "ish", "ese", "ch", "i", "ss"))
    )


def name_end(tokens: list[Token], first: int) -> int:
    """Return the index after the name, or `first` itself if a number there starts no name."""
    if tokens[first].tag == "CD" and not _number_opens_name(tokens, first):
        return first
    end = first + 1
    if _stands_alone(tokens[first]):
        return end
    while end - first < _MAX_NAME_TOKENS and (step := _continuation(tokens, first, end)):
        end += step
    return end


def _stands_alone(token: Token) -> bool:
    return is_identifier(token) or is_service_name(token.text)


def _number_opens_name(tokens: list[Token], index: int) -> bool:
    """Return True in "10 Downing Street", and False in "sold 10 Kindles", "40 EUR" and "14:12 Kafka"."""
    number, following = tokens[index], token_at(tokens, index + 1)
    if not number.text.isalnum() or not number.text[0].isdigit() or not following.text[:1].isupper():
        return False
    if following.tag != "NNP" or _stands_alone(following):
        return False
    return (
        index == 0 or token_at(tokens, index + 2).tag == "NNP" or token_at(tokens, index - 1).lower == "the"
    )


def _continuation(tokens: list[Token], first: int, end: int) -> int:
    """Return how many more tokens belong to the name."""
    last, token, following = tokens[end - 1], token_at(tokens, end), token_at(tokens, end + 1)
    if token.tag == "NNP":
        return 0 if _is_unspaced(last) != _is_unspaced(token) or _stands_alone(token) else 1
    if token.tag == "CD":
        is_count = following.tag in ("NNS", "CD") or last.tag == "CD" or following.lower in MEASURES
        is_year_of_noun = following.tag in ("NN", "JJ") and _YEAR.fullmatch(token.text)
        return 1 if token.text.replace(".", "").isdigit() and not (is_count or is_year_of_noun) else 0
    if token.text == "I" and following.tag in ("IN", "CC", ",", "SYM", "EDGE", "("):
        return 1
    if (
        token.text == ","
        and following.lower.rstrip(".") in (*LEGAL_SUFFIXES, "jr")
        and following.text.istitle()
    ):
        return 2
    if token.lower in NAME_PARTICLES:
        step = 3 if following.text in NAME_PARTICLES else 2
        after = token_at(tokens, end + step - 1)
        is_grammar = token.tag == "FW" and not _is_foreign_particle(token, tokens[first:end])
        return step if after.tag == "NNP" and not is_grammar and not _stands_alone(after) else 0
    if token.lower == "'s" and following.text.istitle() and following.lower in _NAMED_AFTER_PEOPLE:
        return 2
    if token.text == "the" and end == first + 1 and following.tag == "NNP":
        return 2 if given_name_in(last.text) and listed_tag(following.lower) == "JJ" else 0  # An epithet.
    if token.lower in ("of", "for"):
        step = 3 if following.lower == "the" else 2
        after = token_at(tokens, end + step - 1)
        return step if after.tag == "NNP" and _takes_complement(last, token, after, end - first) else 0
    return 0


def _is_foreign_particle(token: Token, name: list[Token]) -> bool:
    """Return True in "Banco de España" and "Otto von Berg". Elsewhere such words are grammar."""
    if token.lower in ("de", "del"):
        return len(name) == 1 and name[0].text.istitle()
    return token.lower in ("von", "van") and given_name_in(name[-1].text) is not None


def _is_unspaced(token: Token) -> bool:
    return token.text[0] >= "\u3000"


def _takes_complement(last: Token, preposition: Token, after: Token, length: int) -> bool:
    """Return True in "Bank of Ireland" and "Henry II of France", and False in "Dana Ortiz of Acme"."""
    if _stands_alone(after) or last.lower in JOB_TITLES or last.lower.rstrip(".") in LEGAL_SUFFIXES:
        return False
    if preposition.lower == "for":
        return last.lower in ORGANIZATION_WORDS and listed_tag(after.lower) in ("NN", "JJ")
    if last.lower in ORGANIZATION_WORDS or last.lower in PLACE_WORDS or _REGNAL_NUMBER.fullmatch(last.text):
        return True
    return listed_tag(last.lower) in ("NN", "NNS") and (length == 1 or listed_tag(after.lower) is not None)
