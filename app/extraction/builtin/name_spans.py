"""Where a name that starts at some word ends."""

from itertools import pairwise

from app.extraction.builtin.tokens import Token, is_identifier, token_at
from app.extraction.builtin.wordlists import (
    JOB_TITLES,
    LEGAL_SUFFIXES,
    NAME_PARTICLES,
    ORGANIZATION_WORDS,
    PLACE_WORDS,
)
from app.text.lexicon import listed_tag

_MAX_NAME_TOKENS = 10


def is_nationality(token: Token) -> bool:
    return (
        listed_tag(token.text) == "JJ"
        and listed_tag(token.lower) in (None, "JJ", "NN", "NNP")
        and token.lower.endswith(("an", "ish", "ese", "ch", "i", "ss"))
    )


def quoted_title_end(tokens: list[Token], index: int) -> int | None:
    """The index of the closing quote, if a short title with capitals is quoted here."""
    if tokens[index].text not in '"“' or not token_at(tokens, index + 1).text[:1].isupper():
        return None
    for end in range(index + 2, min(len(tokens), index + _MAX_NAME_TOKENS)):
        if tokens[end].text in '"”':
            return end if tokens[end - 1].tag == "NNP" else None
    return None


def title_end(tokens: list[Token], first: int) -> int | None:
    """The end of a phrase in title case, such as "How to Be Good": an infinitive gives it away."""
    if not tokens[first].text.istitle() or tokens[first].tag.startswith(("VB", "MD", "UH")):
        return None
    end, capitals = first, 0
    for index, token in enumerate(tokens[first : first + _MAX_NAME_TOKENS], first):
        if token.text.istitle() and token.text.isalpha() and listed_tag(token.lower):
            end = index + 1
            capitals += 1
        elif token.lower not in ("to", "of", "the", "a", "be", "'s", "and"):
            break
    has_verb = any(
        one.lower == "to" and listed_tag(two.lower) == "VB" for one, two in pairwise(tokens[first:end])
    )
    return end if capitals > 2 and has_verb and tokens[end - 1].tag == "NNP" else None


def name_end(tokens: list[Token], first: int) -> int:
    """The index after the name; `first` itself if a number there starts no name."""
    if tokens[first].tag == "CD" and not _number_opens_name(tokens, first):
        return first
    end = first + 1
    while end - first < _MAX_NAME_TOKENS and (step := _continuation(tokens, first, end)):
        end += step
    return end


def _number_opens_name(tokens: list[Token], index: int) -> bool:
    """True in "10 Downing Street", false in "sold 10 Kindles" and "40 EUR"."""
    number, following = tokens[index], token_at(tokens, index + 1)
    if not number.text[0].isdigit() or following.tag != "NNP":
        return False
    return (
        index == 0 or token_at(tokens, index + 2).tag == "NNP" or token_at(tokens, index - 1).lower == "the"
    )


def _continuation(tokens: list[Token], first: int, end: int) -> int:
    """How many more tokens belong to the name."""
    last, token, following = tokens[end - 1], token_at(tokens, end), token_at(tokens, end + 1)
    if token.tag == "NNP":
        return 0 if _is_unspaced(last) != _is_unspaced(token) or is_identifier(token) else 1
    if token.tag == "CD":
        is_count = following.tag in ("NNS", "CD") or last.tag == "CD"
        return 1 if token.text.replace(".", "").isdigit() and not is_count else 0
    if token.text == "," and following.lower.rstrip(".") in LEGAL_SUFFIXES and following.text.istitle():
        return 2
    if token.lower in NAME_PARTICLES and following.tag == "NNP":
        return 2
    if token.lower in ("of", "for"):
        step = 3 if following.lower == "the" else 2
        after = token_at(tokens, end + step - 1)
        return step if after.tag == "NNP" and _takes_complement(last, token, after, end - first) else 0
    return 0


def _is_unspaced(token: Token) -> bool:
    return token.text[0] >= "\u3000"


def _takes_complement(last: Token, preposition: Token, after: Token, length: int) -> bool:
    """True in "Bank of Ireland", false in "Dana Whitfield of Acme"."""
    if last.lower in JOB_TITLES or last.lower.rstrip(".") in LEGAL_SUFFIXES:
        return False
    if preposition.lower == "for":
        return last.lower in ORGANIZATION_WORDS and listed_tag(after.lower) in ("NN", "JJ")
    if last.lower in ORGANIZATION_WORDS or last.lower in PLACE_WORDS:
        return True
    return listed_tag(last.lower) in ("NN", "NNS") and (length == 1 or listed_tag(after.lower) is not None)
