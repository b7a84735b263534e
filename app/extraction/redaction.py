"""The redactor replaces the secrets and card numbers that a group's policy keeps out of memory."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from app.domain.model.policy import Policy, Redaction
from app.domain.model.records import Metadata
from app.extraction.names.cards import find_cards
from app.extraction.names.secrets import find_secrets

MARKER = "[redacted]"

type _Span = tuple[int, int]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_SCALAR = re.compile(rf"(?:(?P<key>{_STRING})\s*+:\s*+)?(?P<value>{_STRING}|-?\d[\d.eE+-]*+)", re.DOTALL)
_QUOTES_AND_BREAKS = re.compile(r"""["'`”’\n]""")
_WORD = re.compile(r"""[^\s"'`“”‘’,;()<>\[\]{}]+""")
# Shorter values and plain words also occur by chance, so they are replaced only where they were found.
_DISTINCTIVE = re.compile(r"(?![^\W\d_][a-z]*$).{6,}", re.DOTALL)


def redacted(policy: Policy, text: str) -> str:
    """Return one text as the policy lets it be stored."""
    return Redactor(policy).text(text) if policy.redact else text


class Redactor:
    """A redactor replaces secrets in texts.

    It remembers what it has found, since a value that is labelled once may be repeated without a label.

    To catch a repetition that comes before the label, pass all the texts through it twice.
    """

    def __init__(self, policy: Policy) -> None:
        self._kinds = policy.redact or ()
        self.found: set[str] = set()

    def text(self, text: str, label: str = "") -> str:
        """Return the text without its values. `label` is the name of the field that holds it."""
        spans = [(0, len(text))] if label and self._is_labelled(text, label) else list(self._detected(text))
        self.found.update(text[start:end] for start, end in spans)
        if not self.found:
            return text
        return MARKER if text in self.found else _replaced(text, [*spans, *self._repeated(text)])

    def optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def each(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.text, texts)))

    def metadata(self, metadata: Metadata) -> Metadata:
        kept: Metadata = {}
        for key, value in metadata.items():
            if isinstance(value, list):
                value = [self.text(item, key) for item in value]
            elif not isinstance(value, bool) and (text := self.text(str(value), key)) != str(value):
                value = text
            kept[self.text(key)] = value
        return kept

    def json(self, document: str) -> str:
        """Return a JSON document that is still JSON, and unchanged apart from its redacted values."""
        if not self._kinds:
            return document
        with suppress(ValueError, RecursionError):
            json.loads(document)
            return _JSON_SCALAR.sub(self._scalar, document)
        return self.text(document)

    def _scalar(self, match: re.Match[str]) -> str:
        key, value = match["key"] or "", match["value"]
        between = match[0][len(key) : -len(value)]
        return (key and self._literal(key)) + between + self._literal(value, key[1:-1])

    def _literal(self, literal: str, label: str = "") -> str:
        value = json.loads(literal) if literal.startswith('"') else literal
        text = self.text(value, label)
        if text == value:
            return literal
        # A lone surrogate, which cannot be stored, becomes its escape again.
        return json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace").decode()

    def _is_labelled(self, text: str, label: str) -> bool:
        """Return whether a field's name makes its whole value a secret, as `password` does."""
        opening, value = f'{label}: "', _QUOTES_AND_BREAKS.sub("", text[:200])
        return (len(opening), len(opening + value)) in self._detected(f'{opening}{value}"')

    def _detected(self, text: str) -> Iterator[_Span]:
        if Redaction.SECRETS in self._kinds:
            yield from ((secret.start, secret.end) for secret in find_secrets(text))
        if Redaction.CARDS in self._kinds:
            yield from find_cards(text)

    def _repeated(self, text: str) -> Iterator[_Span]:
        for word in _WORD.finditer(text):
            for value in (word[0], word[0].rstrip(".:!?"), word[0].strip(".:!?*")):
                if value in self.found and _DISTINCTIVE.match(value):
                    start = word.start() + word[0].index(value)
                    yield start, start + len(value)


def _replaced(text: str, spans: Iterable[_Span]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], MARKER]
        position = max(position, end)
    return "".join([*parts, text[position:]])
