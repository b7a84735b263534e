"""This module gives a text's keyword terms. FalkorDB's tokenizer misses CJK, accents, `Dana’s` and `C++`."""

import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex
import Stemmer

from app.text.tokens import TOKEN

_PLAIN_TEXT = regex.compile(r"[A-Za-z0-9 ]*+[?.]?")  # Such text needs no tokenizer to find its words.
_JOINER = regex.compile(r"[^\p{L}\p{M}\p{N}+#]+")
# A letter with its marks, and in Thai and Lao with the vowel that is written before it.
_UNIT = regex.compile(r"[เ-ไເ-ໄ]?\X")
_STEMMERS = regex.compile(
    r"(?P<russian>\p{Cyrillic})|(?P<greek>\p{Greek})|(?P<hindi>\p{Devanagari})"
    r"|(?P<tamil>\p{Tamil})|(?P<armenian>\p{Armenian})|(?P<english>)"
)
# Snowball's Arabic stemmer also cuts letters of the root, so only the article and plain endings go.
_ARABIC_STEM = regex.compile(
    r"(?:[وبكف]?ال|لل|و(?=...))?(\p{Arabic}{2,}?)(?:(?<=...)(?:ها|ان|ات|ون|ين|ية|يه|[ةهيا]))?"
)
_ARABIC_FORMS = str.maketrans("ىة", "يه")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}]")
_SYMBOL = regex.compile(r"_|\p{So}")
# Marks on these scripts are accents. In Indic scripts they are vowels, and stay.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{Mn}+")
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "ʼ": "'", "‐": "-", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i"}
)

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by
    can could did do does doing during each for from had has have having he her here hers herself him
    himself his how i if in into is it its itself just may me might more most much must my myself no nor
    not of off on once only or other our ours out over own same shall she should so some such than that
    the their theirs them themselves then there these they this those through to too under until up us
    very was we were what when where which while who whom whose why will with would you your yours
    yourself""".split()  # noqa: SIM905 (a word list reads best as text)
)

# The stemmer leaves these apart from their plain forms.
_IRREGULAR_FORMS = """go/went/gone make/made take/took/taken get/got/gotten buy/bought bring/brought come/came
    begin/began/begun build/built choose/chose/chosen draw/drew/drawn drive/drove/driven eat/ate/eaten
    feel/felt find/found fly/flew/flown give/gave/given grow/grew/grown hear/heard hold/held keep/kept
    know/knew/known lead/led lose/lost meet/met pay/paid run/ran say/said see/saw/seen sell/sold send/sent
    speak/spoke/spoken spend/spent teach/taught tell/told think/thought win/won write/wrote/written
    break/broke/broken child/children man/men woman/women person/people"""
_PLAIN_WORDS = {form: forms.split("/")[0] for forms in _IRREGULAR_FORMS.split() for form in forms.split("/")}

_per_thread = threading.local()


def text_terms(text: str) -> list[str]:
    """Return a text's distinct terms in order. A stop word counts only where it looks like a name."""
    return list(dict.fromkeys(_terms(text, names_may_lead=False)))


def name_terms(name: str) -> list[str]:
    """Return a name's terms. Here a capital marks a name at the start too, as in "Will"."""
    return list(dict.fromkeys(_terms(name, names_may_lead=True)))


def query_terms(query: str) -> list[str]:
    """Return a query's terms. A query of nothing but stop words is taken to be a name."""
    return text_terms(query) or name_terms(query.title())


def term_sequence(text: str) -> list[str]:
    """Return a text's terms in order, with repeats."""
    return list(_terms(text, names_may_lead=False))


def word_sequence(text: str) -> tuple[str, ...]:
    """Return a text's words in order, without case, accents or a possessive, to find a name in a query.

    In a script without spaces, each character counts as a word.
    """
    if _PLAIN_TEXT.fullmatch(text):
        return tuple(text.rstrip("?.").lower().split())
    words: list[str] = []
    for token in TOKEN.finditer(_plain(text)):
        found = token.group().casefold()
        if token.lastgroup != "contraction":
            words += found if token.lastgroup == "unspaced" else filter(None, _JOINER.split(found))
    return tuple(words)


def _terms(text: str, *, names_may_lead: bool) -> Iterator[str]:
    plain = _plain(text)
    for token in TOKEN.finditer(plain):
        word, kind = token[0], token.lastgroup
        if not word[0].isalpha() and _SYMBOL.fullmatch(word):
            yield word
        elif kind in ("word", "abbreviation", "url"):
            terms, is_stop_word = _word_terms(word)
            if not is_stop_word or _is_name(word, plain, token.start(), names_may_lead):
                yield from terms
        elif kind == "unspaced":
            yield from _unspaced_terms(word)


def _unspaced_terms(run: str) -> list[str]:
    """Segment a run of a script that has no spaces into overlapping pairs, which needs no dictionary."""
    units = _UNIT.findall(run)
    alone = [unit for unit in units if len(units) == 1 or "一" <= unit <= "鿿"]
    return [*map("".join, pairwise(units)), *alone]


def _plain(text: str) -> str:
    if text.isascii():
        return text
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_FORMS)


def _is_name(word: str, text: str, start: int, names_may_lead: bool) -> bool:
    if not word[0].isupper() or word == "I":
        return False
    if names_may_lead:
        return word not in ("The", "A", "An")
    before = text[max(0, start - 4) : start].rstrip(" ")
    return (len(word) > 1 and word.isupper()) or before[-1:].isalnum()


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[tuple[str, ...], bool]:
    bare = word.casefold().lstrip("$€£¥#@_").rstrip("._%")
    if not bare:
        return (), False
    parts = _JOINER.split(bare)
    if len(parts) == 1:
        return (_stem(bare),), bare in STOP_WORDS
    # The whole tells INV-2024-0042 from its neighbours; the parts match "follow up" to "follow-up".
    return (bare, *(_stem(part) for part in parts if part and part not in STOP_WORDS)), False


def _stem(word: str) -> str:
    """Stem a word with the stemmer of its script's most widely written language."""
    if word in STOP_WORDS or _NOT_A_LETTER.search(word):
        return word
    if light := _ARABIC_STEM.fullmatch(word):
        return light[1].translate(_ARABIC_FORMS)
    language = str(_STEMMERS.match(word).lastgroup)  # type: ignore[union-attr]
    if not hasattr(_per_thread, language):
        setattr(_per_thread, language, Stemmer.Stemmer(language))  # A stemmer is not thread-safe.
    return str(getattr(_per_thread, language).stemWord(_PLAIN_WORDS.get(word, word))) or word
