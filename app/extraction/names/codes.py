"""Some names are known by their form and not by a capital: ids, services and numbered things."""

import regex

from app.extraction.names.wordlists import NUMBERED_NOUNS, SERVICE_NOUNS
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.listings import words
from app.text.tokens import Token, token_at

_IDENTIFIER = regex.compile(r"\p{Lu}.*-.*\d|\p{Ll}{2,6}-\d{3,}")
_JOINED_WORDS = regex.compile(r"\p{Ll}[\p{Ll}\d]*(?:[-_][\p{Ll}\d]+)+")
_SOFTWARE_PARTS = SERVICE_NOUNS | words(
    """manager controller operator agent app web ui cli sdk lib job sync auth prod staging dev router
    indexer exporter importer consumer producer runner broker store engine limiter dispatcher renderer
    processor handler collector loader parser notifier mailer"""
)
# "Self-service" and "co-worker" are ordinary words.
_ORDINARY_PREFIXES = words("self co non full multi cross ex re pre post anti room lip civil key case line e")
_VERSION = regex.compile(r"v\d+(?:\.\w+)*|p\d\d+")
_SERIAL = regex.compile(r"#?\d+\p{L}?")


def is_identifier(token: Token) -> bool:
    """Return whether a token is an id such as INV-2024-0042, which is a name whatever stands beside it."""
    return _IDENTIFIER.fullmatch(token.text) is not None


def is_service_name(word: str) -> bool:
    """Return whether a word is spelled as software is: `checkout-api`, but not "follow-up"."""
    if ("-" not in word and "_" not in word) or not _JOINED_WORDS.fullmatch(word) or listed_tag(word):
        return False
    first, *rest = regex.split(r"[-_]", word)
    if first in _ORDINARY_PREFIXES or first in FIXED_TAGS:
        return False
    return first in SERVICE_NOUNS or not _SOFTWARE_PARTS.isdisjoint(rest)


def is_bare_compound(tokens: list[Token], index: int) -> bool:
    """Return True at "user-profile" in "it calls user-profile": joined nouns that stand as a name does."""
    word = tokens[index].text
    if tokens[index].tag not in ("NN", "NNS") or not _JOINED_WORDS.fullmatch(word) or listed_tag(word):
        return False
    parts = regex.split(r"[-_]", word)
    are_nouns = all(part not in FIXED_TAGS and listed_tag(part) in (None, "NN", "NNS") for part in parts)
    is_described = token_at(tokens, index - 1).tag in ("DT", "PRP$", "POS", "JJ", "CD", "NN")
    is_modifier = token_at(tokens, index + 1).tag in ("NN", "NNS", "JJ", "NNP")
    return are_nouns and parts[0] not in _ORDINARY_PREFIXES and not (is_described or is_modifier)


def is_version(word: str) -> bool:
    """Return whether a word is a version or a percentile, such as v2.18 or p99."""
    return _VERSION.fullmatch(word) is not None


def numbered_end(tokens: list[Token], index: int) -> int | None:
    """Return the index after a numbered thing that starts here: "Room 204" or "order no. 5512"."""
    noun, end = tokens[index], index + 1
    if token_at(tokens, end).lower in ("no", "nr", "number"):
        end += 2 if token_at(tokens, end + 1).text == "." else 1
    number, following = token_at(tokens, end), token_at(tokens, end + 1)
    if not _SERIAL.fullmatch(number.text) or number.tag not in ("CD", "NNP") or not noun.text.isalpha():
        return None
    if number.text[0] == "#":
        return end + 1 if noun.lower in NUMBERED_NOUNS or noun.tag == "NN" else None
    before = token_at(tokens, index - 1)
    # In "we order 20 chairs" and "Order 20 chairs", the number counts something.
    if before.tag in ("PRP", "MD") or (following.tag in ("NNS", "JJ", "CD") and len(number.text) < 4):
        return None
    is_opening_noun = index == 0 and noun.text.istitle() and noun.tag == "NN" and following.tag != "NNS"
    is_year = len(number.text) == 4 and number.text[:2] in ("19", "20")
    return end + 1 if noun.lower in NUMBERED_NOUNS or (is_opening_noun and not is_year) else None
