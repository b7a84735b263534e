"""These keys make entities, relations and tags the same whatever their case or spacing."""

import unicodedata

import regex

DEFAULT_RELATION = "RELATES_TO"
MAX_NAME_CHARS = 500
MAX_RELATION_CHARS = 200

_CAMEL_BOUNDARY = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})")
_RELATION_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def collapse_spacing(text: str) -> str:
    return " ".join(text.split())


def name_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    if name.isascii():
        return collapse_spacing(name.lower())
    return collapse_spacing(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()))


def relation_name(words: str) -> str:
    """Return `WORKS_AT` for `works at` and `worksAt`, and nothing if there is no letter or digit."""
    spaced = _CAMEL_BOUNDARY.sub(" ", unicodedata.normalize("NFKC", words))
    return "_".join(_RELATION_WORD.findall(spaced)).upper()


def tag_name(tag: str) -> str:
    return unicodedata.normalize("NFC", tag.strip().lower())
