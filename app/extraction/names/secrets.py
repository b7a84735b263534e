"""This module finds passwords and keys in text, so that none becomes an entity's name."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from app.text.lexicon import FIXED_TAGS, listed_tag

_MAX_KEY_CHARS = 600
_LONG_WORD = re.compile(r"[!#-&(-;=?-_a-~]{16,}")  # ASCII, without spaces, quotes and angle brackets.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----))*+"
    r"(?:-----END [A-Z0-9 ]{0,50}-----)?"
)
# detect-secrets does not know these formats.
_NEWER_KEYS = re.compile(
    r"(?<![\w-])(?:(?:sk|xox[a-z]|xapp)-|[sr]k_(?:live|test)_|(?:github_pat|gh[pousr]|whsec|hf|npm)_|AIza)"
    r"(?=[\w-]*?(?:\d|[a-z][A-Z]))[\w-]{12,}"
)
# detect-secrets finds labelled values only as source code quotes them, and people write them in sentences.
_LABELLED = re.compile(
    r"""
    (?=[abceklmpst])  # Most places fail here, which is quick.
    (?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))
    (?: (?P<password>pass(?:word|wd|phrase|code|wort)|pwd?|kennwort|contraseña|mot\ de\ passe|pin(?:\ code)?)
      | (?:api|access|secret|private|licen[cs]e|signing|encryption)[ _-]?key|secret|token|bearer )
    (?![^\W_])["'`*]{0,2}
    (?: (?:\ (?:for|of|on|to|at|für|de|del|para)(?:\ [^\s:=]{1,40}){1,4}?)?
        (?P<link>[ ]{0,3}[:=]>?\**
          | (?:\ (?:is|was|to|now|still|has|been|changed|reset|set|ist|lautet|es|est)\b){1,4}:?)
      | (?=\ ) )
    [ ]{0,3}(?:(?P<quote>["'`“‘])(?P<quoted>[^"'`”’\n]{3,200})["'`”’]|(?P<bare>[^\s"'`]{3,600}))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[*x•.]+|[<\[{$].*[>\]}]|\$[A-Z_]+|null|none|true|false|https?://.*", re.IGNORECASE
)
_CHANGING = re.compile(r"(?:chang|set|updat)", re.IGNORECASE)
_NOT_A_WORD = re.compile(r"\d|[a-z][A-Z]|[!#$%^&*+=?@_~]")
_DATE_OR_LENGTH = re.compile(r"\d{4}-\d\d-\d\d.*|\d+-?(?:char|digit|bit|day|hour|min)\w*")


@dataclass(frozen=True, slots=True)
class Secret:
    """A secret is a password or key at `[start:end]` of a text. Its `kind` is safe to show."""

    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Return the passwords and keys in a text, in order and without overlaps."""
    found: list[Secret] = []
    for secret in sorted((*_by_format(text), *_by_label(text)), key=lambda one: (one.start, -one.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def without_secrets(text: str) -> str:
    """Return the text with an ellipsis in place of each password and key."""
    secrets = find_secrets(text)
    gaps = zip([0, *(s.end for s in secrets)], [*(s.start for s in secrets), len(text)], strict=True)
    return "…".join(text[start:end] for start, end in gaps)


def _by_format(text: str) -> Iterator[Secret]:
    for block in _PRIVATE_KEY.finditer(text):
        yield Secret("private key", *block.span())
    for word in _LONG_WORD.finditer(text):
        if word[0].isalpha() and word[0][1:].islower():
            continue
        # Some of the patterns take quadratic time, so each sees one word of bounded length.
        start, end = word.start(), min(word.end(), word.start() + _MAX_KEY_CHARS)
        for kind, pattern in _formats():
            if match := pattern.search(text, start, end):
                last = word.start() + len(word[0].rstrip(".,;:!?)]}"))
                is_in_url = kind == "password"
                yield Secret(kind, *(match.span(1) if is_in_url else (match.start(), last)))


@cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    # The first two also match ordinary ids and addresses. Our own patterns cover the others.
    unwanted = ("ArtifactoryDetector", "IPPublicDetector", "NpmDetector", "PrivateKeyDetector")
    plugins: Mapping[str, type[object]] = get_mapping_from_secret_type_to_class()
    return [("API key", _NEWER_KEYS)] + [
        ("password" if plugin.__name__ == "BasicAuthDetector" else "API key", pattern)
        for plugin in plugins.values()
        if plugin.__name__ not in unwanted
        for pattern in getattr(plugin(), "denylist", ())
    ]


def _by_label(text: str) -> Iterator[Secret]:
    position = 0
    while match := _LABELLED.search(text, position):
        group = "quoted" if match["quote"] else "bare"
        value = match[group] if match["quote"] else match[group].rstrip(".,;)}")
        position = match.start(group)
        if _is_secret(value, match):
            yield Secret("password" if match["password"] else "API key", position, position + len(value))
            position += len(value)


def _is_secret(value: str, match: re.Match[str]) -> bool:
    """Tell "the password is hunter2" from "the password is expired"."""
    if len(value) < 4 or _PLACEHOLDER.fullmatch(value) or _DATE_OR_LENGTH.fullmatch(value):
        return False
    is_odd = _NOT_A_WORD.search(value) is not None
    if not match["password"]:
        return " " not in value and is_odd and len(value) >= (8 if match["link"] else 16)
    if match["password"].lower().startswith("pin"):
        return value.isdigit()
    if not match["link"]:
        return is_odd and any(char.isdigit() for char in value) and len(value) >= 6
    if is_odd or match["quote"] or match["link"].strip(" *") in (":", "="):
        return value.lower() not in FIXED_TAGS
    if match["link"] == " to" and not _CHANGING.search(
        match.string, max(0, match.start() - 30), match.start()
    ):
        return False  # "Send the password to Dana."
    ends_clause = match["bare"] != value or match.string[match.end() : match.end() + 1] in "\r\n"
    return ends_clause and listed_tag(value.lower()) in (None, "NN", "NNP") and not value.endswith("ed")
