"""Titles hold small words and verbs, so only quotes or a noun such as "film" show where one ends."""

from app.extraction.names.wordlists import WORK_NOUNS
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.tokens import Token, token_at

_MAX_TITLE_TOKENS = 12
_SMALL_WORDS = words("a an the of in on at to for from with and or over under into is 's n't 'm 're & :")
# After a title these often go on to a person or a publisher: "the novel Emma from Penguin".
_LEADING_ELSEWHERE = words("and or at from with for in on to is :")


def quoted_title_end(tokens: list[Token], index: int) -> int | None:
    """Return the index of the closing quote, if a short title with capitals is quoted here."""
    if tokens[index].text not in '"“' or not token_at(tokens, index + 1).text[:1].isupper():
        return None
    for end in range(index + 2, min(len(tokens), index + _MAX_TITLE_TOKENS)):
        if tokens[end].text in '"”':
            return end if tokens[end - 1].tag == "NNP" else None
    return None


def title_end(tokens: list[Token], first: int) -> int | None:
    """Return the index after a title such as "Gone with the Wind", if the sentence calls it a work."""
    if not tokens[first].text[0].isupper():
        return None
    ends = _possible_ends(tokens, first)
    if first == 0:
        return next((end for end in reversed(ends) if end > 1 and _is_called_a_work(tokens, end)), None)
    before = tokens[first - 1 if tokens[first - 1].text != "," else first - 2]
    if before.text not in WORK_NOUNS or before.tag.startswith("VB"):
        return None
    end = first + 1
    for following in ends[1:]:
        word = tokens[following - 1]
        if tokens[end].lower in _LEADING_ELSEWHERE and listed_tag(word.lower) in (None, "NNP"):
            break
        end = following
    return end if end > first + 1 else None


def _possible_ends(tokens: list[Token], first: int) -> list[int]:
    """Return the index after each capitalised word, for as long as only small words come between."""
    ends = []
    for index, token in enumerate(tokens[first : first + _MAX_TITLE_TOKENS], first):
        if token.tag in ("TIME", "KNOWN"):
            break
        if token.text[0].isupper():
            ends.append(index + 1)
        elif token.lower not in _SMALL_WORDS or (
            token.text == "is" and token_at(tokens, index + 1).tag == "DT"
        ):
            break
    return ends


def _is_called_a_work(tokens: list[Token], index: int) -> bool:
    """Return True before "is a 1939 American film" and "(novel)"."""
    if token_at(tokens, index).text not in ("is", "was", "("):
        return False
    for position, token in enumerate(tokens[index + 1 : index + _MAX_TITLE_TOKENS], index + 1):
        if token.text in WORK_NOUNS and token_at(tokens, position + 1).tag not in ("NN", "CC", ","):
            return True
        if token.tag in ("IN", "WP", "TO"):
            break
    return False
