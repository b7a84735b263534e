"""This module gives each word its part of speech, first by its spelling and the lexicon."""

from functools import lru_cache

import regex

from app.extraction.builtin.context_tags import retag_in_context
from app.extraction.builtin.wordlists import SMALL_TALK
from app.extraction.names.codes import is_bare_compound, is_identifier, is_service_name, is_version
from app.extraction.names.foreign import has_foreign_grammar, retag_foreign
from app.extraction.names.lower_case import restore_capitals
from app.extraction.names.wordlists import (
    COMMON_ACRONYMS,
    CURRENCIES,
    MEASURES,
    NAME_PARTICLES,
    TECHNOLOGIES,
    TIME_ZONES,
)
from app.text.dates import MONTHS, WEEKDAYS
from app.text.given_names import GIVEN_NAMES
from app.text.lexicon import AUXILIARIES, FIXED_TAGS, FOREIGN_WORDS, guessed_tag, listed_tag, verb_base
from app.text.listings import words
from app.text.tokens import Token, token_at, tokens_of, with_next

_NUMBER = regex.compile(r"[$€£¥]?\d[\d,.:–/-]*(?:%|\p{Ll}{1,3}|[KMB])?")
_MEASURE = regex.compile(r"[\d.,]+(?:-\p{L}+)+")  # "2-year"
_BEFORE_MONTHS = words("in since until during last next early late")
_CLOCK = regex.compile(r"\d{1,2}:\d\d.*")
_PERIOD = regex.compile(r"Q[1-4]|H[12]|FY\d{2,4}")
_NOUN_ENDING = regex.compile(
    r".{3,}(?:ency|ancy|[ts]ion|ment|ity|ness|ism|back|over|time|load|flow|out|up)s?"
)
_IDEOGRAPHS = regex.compile(r"[\p{Han}\p{Katakana}]")
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS, *(day + "s" for day in WEEKDAYS)]) - {"april", "may", "june"}
_CALENDAR |= words("mon tue tues thu thur thurs fri feb apr jul aug sep sept oct nov dec")


def tagged_tokens(sentence: str, in_chat: bool) -> tuple[list[Token], bool]:
    """Return a sentence's tokens with their tags, and whether it is English."""
    tokens = tokens_of(sentence)
    shouted = sentence.isupper() and len(tokens) > 3
    opening = True
    for index, (token, following) in enumerate(with_next(tokens)):
        token.tag = _lower_case_tag(token) if shouted else _word_tag(token, following, opening, in_chat)
        if opening and _CLOCK.fullmatch(token.text):
            token.tag = "SYM"  # The time stamp of a log line.
        elif token.lower in MONTHS and token_at(tokens, index - 1).lower in _BEFORE_MONTHS:
            token.tag = "RB"  # "In May Tom joined."
        opening = token.text in ":[!?—–-" or (opening and _is_lead_in(token))
    if not _is_english(tokens):
        retag_foreign(tokens)
        return tokens, False
    _retag_common_acronyms(tokens)
    retag_in_context(tokens)
    restore_capitals(tokens)
    for index, token in enumerate(tokens):
        if not (in_chat or token.text.isalpha()) and is_bare_compound(tokens, index):
            token.tag = "NNP"
    return tokens, True


def _is_lead_in(token: Token) -> bool:
    return token.tag in ("UH", "SYM") or token.lower in TIME_ZONES or not token.text[0].isalnum()


def _retag_common_acronyms(tokens: list[Token]) -> None:
    """Make a noun of "the TTL" and "vitamin D", but leave "the Checkout API" a name."""
    for index, token in enumerate(tokens):
        if len(token.text) > 1 and token.lower not in COMMON_ACRONYMS:
            continue
        before = token_at(tokens, index - 1)
        is_grade = (
            len(token.text) == 1 and token.tag == "NNP" and before.lower in ("vitamin", "grade", "type")
        )
        if is_grade or (token.lower in COMMON_ACRONYMS and before.tag != "NNP"):
            following = token_at(tokens, index + 1)
            if following.tag != "NNP" or not following.text.istitle():
                token.tag = "NN"


def _is_english(tokens: list[Token]) -> bool:
    plain = [token.text for token in tokens if token.text.isalpha() and token.text == token.lower]
    plain = [word for word in plain if word not in NAME_PARTICLES or word in FOREIGN_WORDS]
    if not FOREIGN_WORDS.isdisjoint(plain) or has_foreign_grammar(tokens):
        return False
    return 2 * sum(map(_is_known, plain)) >= len(plain) or (len(plain) == 1 and plain[0].isascii())


@lru_cache(maxsize=20_000)
def _is_known(word: str) -> bool:
    return word in FIXED_TAGS or word in TECHNOLOGIES or listed_tag(word) not in (None, "FW")


def _word_tag(token: Token, following: Token, opening: bool, in_chat: bool) -> str:
    text = token.text
    if text == token.lower or not text[0].isalpha():
        return _lower_case_tag(token)
    if token.lower in _CALENDAR or (token.lower in TIME_ZONES and text.isupper()):
        return "RB"
    if token.lower in MEASURES and text.isupper():
        return "CD" if token.lower in CURRENCIES and following.text[:1].isdigit() else "NN"
    if token.lower in ("sir", "madam") and not following.text.istitle():
        return "UH"
    if text[-1].isdigit() and _PERIOD.fullmatch(text):
        return "JJ"
    fixed = FIXED_TAGS.get(token.lower)
    if text[1:] != token.lower[1:]:
        return fixed if fixed in ("UH", "NOT", "MD", "RB", "CC") else "NNP"
    if fixed == "MD":
        return "NNP" if _is_name_not_modal(token, following, opening) else fixed
    if fixed:
        in_title = not opening and fixed != "UH" and text != "I" and following.text.istitle()
        return "NNP" if in_title or (text == "A" and not opening) else fixed
    return _opening_tag(token, following, in_chat) if opening else "NNP"


def _is_name_not_modal(token: Token, following: Token, opening: bool) -> bool:
    if token.lower not in ("will", "may"):
        return False
    next_tag = FIXED_TAGS.get(following.lower) or listed_tag(following.lower)
    return not opening or (
        next_tag not in ("PRP", "DT", "PRP$", "VB", "VBP", "WP", "NOT") and following.lower != "there"
    )


def _opening_tag(token: Token, following: Token, in_chat: bool) -> str:
    """A capital says nothing at the start of a sentence, so the lexicon and the next word decide."""
    common = listed_tag(token.lower)
    if is_identifier(following) and common in (None, "NN") and token.lower not in GIVEN_NAMES:
        return "NN"
    if token.lower in FOREIGN_WORDS and not (token.lower == "el" and following.text.istitle()):
        return "FW"
    if common is None or common in ("NNP", "FW"):
        guess = guessed_tag(token.lower)
        is_heading = following.text == ":" and token.lower.endswith("ers") and common is None  # "Reviewers:"
        if (is_heading or _is_unlisted_noun(token)) and not following.text[:1].isupper():
            return "NNS" if guess == "NNS" else "NN"
        is_inflected = guess in ("VBG", "VBN", "RB") and listed_tag(token.text) != "NNP"
        return guess if is_inflected and verb_base(token.lower) else "NNP"
    is_proper = listed_tag(token.text) in ("NNP", "NNPS")
    if token.lower in SMALL_TALK:
        return common
    if token.lower in GIVEN_NAMES and FIXED_TAGS.get(following.lower) not in ("DT", "PRP", "PRP$"):
        return "NNP"
    if is_proper and token.start > 0 and following.text in ",.!?":
        return "NNP"  # "Thanks, Rose!"
    if following.text[:1].isupper() and following.lower not in FIXED_TAGS:
        return "NNP" if common in ("NN", "NNS", "JJ") or (is_proper and common != "UH") else common
    verb_follows = following.lower in AUXILIARIES or (
        following.lower.endswith(("s", "ed")) and verb_base(following.lower) is not None
    )
    # Chat opens with "Life is …" far more often than with "Apple is …".
    return "NNP" if is_proper and not in_chat and (verb_follows or following.lower == "and") else common


def _is_unlisted_noun(token: Token) -> bool:
    """Return True for "Idempotency" and "Rollbacks", which a lexicon of old newspapers lacks."""
    if listed_tag(token.text) in ("NNP", "NNPS") or token.lower in TECHNOLOGIES:
        return False
    is_plural = token.lower.endswith("s") and listed_tag(token.lower[:-1]) == "NN"
    return is_plural or _NOUN_ENDING.fullmatch(token.lower) is not None


def _lower_case_tag(token: Token) -> str:
    return FIXED_TAGS.get(token.lower) or _unfixed_tag(token.text, token.lower)


@lru_cache(maxsize=20_000)
def _unfixed_tag(text: str, word: str) -> str:
    if not word[0].isalpha():
        if _NUMBER.fullmatch(text):
            return "JJ" if word.endswith(("st", "nd", "rd", "th")) else "CD"
        if _MEASURE.fullmatch(word):
            return "JJ"
        if word == "'s":
            return "POS"
        return "NNP" if len(word) > 1 else word if word in ',;:()"' else "SYM"
    return _open_class_tag(text, word)


def _open_class_tag(text: str, word: str) -> str:
    if word in FOREIGN_WORDS or (len(word) == 1 and word.isascii()):
        return "SYM"
    if word in TECHNOLOGIES or is_service_name(word):
        return "NNP"
    if is_version(text):
        return "CD"
    if listed := listed_tag(word):
        return "NN" if listed in ("NNP", "NNPS", "FW", "SYM", "LS") else listed
    if _IDEOGRAPHS.match(word):
        return "NNP" if len(word) > 1 else "FW"
    if "\u3040" <= word[0] <= "\u309f":
        return "FW"  # Hiragana mostly spells particles and endings.
    if FIXED_TAGS.get(word.partition("-")[0]) == "IN":
        return "JJ"  # "under-21"
    is_code = any(char.isdigit() or char in "_@.:" for char in word)
    return "NNP" if is_code else guessed_tag(word)
