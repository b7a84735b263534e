"""Titles hold small words and verbs, so only quotes or a noun such as "film" show where one ends."""

from itertools import pairwise

from app.extraction.names.wordlists import WORK_NOUNS
from app.text.given_names import given_name_in
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.tokens import Token, token_at

_MAX_TITLE_TOKENS = 12
_SMALL_WORDS = words("a an the of in on at to for from with and or over under into be 's n't 'm 're & :")
# After a title these often go on to a person or a publisher: "the novel Emma from Penguin".
_LEADING_ELSEWHERE = words("and or at from with for in on to :")


def quoted_title(tokens: list[Token], index: int) -> tuple[int, int] | None:
    """Return the index after a short title that is quoted here, and the index after its closing quote."""
    if tokens[index].text not in '"“' or not token_at(tokens, index + 1).text[:1].isupper():
        return None
    for close in range(index + 2, min(len(tokens), index + _MAX_TITLE_TOKENS)):
        if tokens[close].text in '"”':
            end = close - (tokens[close - 1].text in ".,")
            # "I moved to Madrid." is a quoted sentence, and no title.
            is_title_case = end == close or end in _possible_ends(tokens, index + 1)
            return (end, close + 1) if tokens[end - 1].tag == "NNP" and is_title_case else None
    return None


def title_end(tokens: list[Token], first: int) -> int | None:
    """Return the index after a title such as "Gone with the Wind", if one starts here."""
    if not tokens[first].text[0].isupper():
        return None
    ends = _possible_ends(tokens, first)
    if len(ends) < 2:
        return None
    if called := [end for end in ends[1:] if _is_called_a_work(tokens, end)]:
        return called[-1] if first == 0 or not given_name_in(tokens[first].text) else None
    end = ends[0]
    for following in ends[1:]:
        word = tokens[following - 1]
        is_new_name = listed_tag(word.lower) in (None, "NNP") or given_name_in(word.text)
        if tokens[end].lower in _LEADING_ELSEWHERE and is_new_name:
            break
        end = following
    before = token_at(tokens, first - (2 if token_at(tokens, first - 1).text == "," else 1))
    is_introduced = before.text in WORK_NOUNS and not before.tag.startswith("VB")
    return end if end > ends[0] and (is_introduced or _has_needless_capital(tokens[first:end])) else None


def _possible_ends(tokens: list[Token], first: int) -> list[int]:
    """Return the index after each capitalised word, for as long as only small words come between."""
    ends = []
    for index, token in enumerate(tokens[first : first + _MAX_TITLE_TOKENS], first):
        if token.tag in ("TIME", "KNOWN"):
            break
        if token.text[0].isupper():
            ends.append(index + 1)
        elif token.lower not in _SMALL_WORDS:
            break
    return ends


def _has_needless_capital(span: list[Token]) -> bool:
    """Return True for "Born to Run" and "Letters to a Friend": only title case explains those capitals."""
    if span[0].tag.startswith(("VBP", "VBD", "MD", "UH")) or span[0].tag == "VB" or span[0].text == "I":
        return False
    return any(
        (one.lower == "to" and listed_tag(two.lower) == "VB" and not given_name_in(two.text))
        or (one.text == "a" and two is span[-1] and listed_tag(two.lower) == "NN" and two.text.istitle())
        for one, two in pairwise(span)
    )


def _is_called_a_work(tokens: list[Token], index: int) -> bool:
    """Return True before "is a 1939 American film", ", a novel" and "(film)"."""
    link = token_at(tokens, index).text
    if link != "(" and not (link in ("is", "was", ",") and token_at(tokens, index + 1).tag == "DT"):
        return False
    for position, token in enumerate(tokens[index + 1 : index + _MAX_TITLE_TOKENS], index + 1):
        if token.text in WORK_NOUNS and token_at(tokens, position + 1).tag not in ("NN", "CC"):
            return True
        if token.tag in ("IN", "WP", "TO", ")"):
            break
    return False
