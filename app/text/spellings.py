"""These rules tell which spellings are variants of one name, such as `checkout-api` and `Checkout API`."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import regex

from app.text.listings import words
from app.text.names import name_key

MENS_TITLES = words("mr sir herr herrn señor senor sr monsieur")
WOMENS_TITLES = words("mrs ms miss frau señora senora sra doña madame mme")
HONORIFICS = MENS_TITLES | WOMENS_TITLES | words("mx dr dra prof doctor professor")
LEGAL_SUFFIXES = words("inc ltd llc llp plc corp corporation co gmbh ag sa bv nv ab oy pty limited")

_SAME_SUFFIX = {"limited": "ltd", "corporation": "corp"}
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_PLAIN_FORMS = str.maketrans({"’": "'", "‐": "-", "‑": "-", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
# A mark between digits belongs to the number, so 1.23 and 12.3 stay apart. So does the sign of "A-".
_SEPARATOR = regex.compile(
    r" (?:\#|n[or]\.? |number )(?=\d)|[.,]? |\.$|(?<=\p{L})[-_.](?=[^\W_])|(?<=\d)[-_.](?=\p{L})"
)
_LITERAL = regex.compile(r"[@/()]")


@dataclass(frozen=True, slots=True)
class Spelling:
    """A spelling splits a name into the part that all its variants share and those that some omit."""

    key: str
    titles: frozenset[str] = frozenset()
    middle_initials: str = ""
    legal_suffix: str = ""

    def agrees_with(self, other: "Spelling") -> bool:
        """Return False for Peter K. and Peter J. Lund, Mr and Mrs Lund, and Acme Inc and Acme GmbH."""
        titles = self.titles | other.titles
        return (
            self.key == other.key
            and (titles.isdisjoint(MENS_TITLES) or titles.isdisjoint(WOMENS_TITLES))
            and len({self.middle_initials, other.middle_initials} - {""}) < 2
            and len({self.legal_suffix, other.legal_suffix} - {""}) < 2
        )


def spelling_key(name: str) -> str:
    """Return a key that is equal for all variants of a name. `Spelling.agrees_with` has the last word."""
    return spelling_of(name).key


@lru_cache(maxsize=20_000)
def spelling_of(name: str) -> Spelling:
    """Take a name apart. Addresses, paths and names with brackets have no variants."""
    key = name_key(name)
    if _LITERAL.search(key):
        return Spelling(key)
    parts = [part for part in _SEPARATOR.split(_unaccented(key).replace(" & ", " and ")) if part]
    titles, suffix, initials = set(), "", ""
    is_spaced = " " in key  # "ms-auth" has no title, and "node-a-west" no initial.
    while is_spaced and len(parts) > 1 and parts[0] in HONORIFICS and parts[1].isalpha():
        titles.add(parts.pop(0))
    if is_spaced and len(parts) > 1 and parts[-1] in LEGAL_SUFFIXES:
        suffix = parts.pop()
    if is_spaced and len(parts) > 2 and _has_middle_initials(parts):
        initials, parts = "".join(parts[1:-1]), [parts[0], parts[-1]]
    return Spelling(_joined(parts) or key, frozenset(titles), initials, _SAME_SUFFIX.get(suffix, suffix))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_FORMS)


def _has_middle_initials(parts: list[str]) -> bool:
    first, *middle, last = parts
    return min(len(first), len(last)) > 1 and all(map(_is_initial, middle)) and last.isalpha()


def _is_initial(part: str) -> bool:
    return len(part) == 1 and part.isalpha()


def _joined(parts: list[str]) -> str:
    """Join the parts without spaces, but keep one where it matters: "Paul A." is not Paula."""
    text = ""
    for previous, part in zip(["", *parts], parts, strict=False):
        is_number_run = previous[-1:].isdigit() and part[0].isdigit()
        is_word_and_initial = (previous + part).isalpha() and _is_initial(previous) != _is_initial(part)
        text += f" {part}" if previous and (is_number_run or is_word_and_initial) else part
    return text
