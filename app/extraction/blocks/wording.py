"""These functions write a block's context into a fact's text, and read it back.

A sentence is stored as `LABEL: sentence`, and a record's fields as `LABEL: name = value; name = value`.
"""

from collections.abc import Iterable

import regex

from app.text.names import collapse_spacing

# The `state` of every fact that holds fields, so that a record's facts share one timeline.
RECORD_STATE = "RECORD"
# This matches "INC-2041" and "PO45071", but not a date or a phone number.
ID = regex.compile(
    r"(?<![\w-])\p{Lu}{1,8}(?:[-_/]\p{Lu}{1,8})?(?:[-_/#]\d|\d{3})[\p{Lu}\d]*+(?:[-/][\p{Lu}\d]++)*+(?![\w])"
)
_QUALIFIER = regex.compile(r" ?\([^()]*\)$")


def labelled(label: str, body: str) -> str:
    """Put the label before the body. The label loses any ": ", so that the first one ends it."""
    label = collapse_spacing(label).rstrip(":").replace(": ", " – ")
    return f"{label}: {body}" if label else body


def split_label(text: str) -> tuple[str, str]:
    """Return the label and the body. Without a label, words before the text's own ": " pass for one."""
    label, separator, body = text.partition(": ")
    return (label, body) if separator else ("", text)


def is_quotation(text: str) -> bool:
    """Tell whether a fact's label says that its words are quoted."""
    return ", quoting" in f", {split_label(text)[0].lower()}"


def fields_text(fields: Iterable[tuple[str, str]]) -> str:
    """Join names and values so that `fields_of` finds them again."""
    named = ((_plain(name).replace(" = ", "=") or "value", _plain(value)) for name, value in fields)
    return "; ".join(f"{name} = {value}" for name, value in named)


def fields_of(text: str) -> dict[str, str]:
    """Return the values by field name, from the text of a fact whose state is `RECORD_STATE`."""
    parts = (part.partition(" = ") for part in split_label(text)[1].split("; "))
    return {name: value for name, separator, value in parts if separator}


def record_key(text: str) -> str:
    """Return what two sightings of one record have in common: its id, or its label less the brackets."""
    label = without_qualifier(split_label(text)[0])
    last_word = label.rpartition(" ")[2]
    # Tools call one thing by several names: "work order WO-7" in one reply is "WO-7" in the next.
    return (last_word if ", " not in label and ID.fullmatch(last_word) else label).casefold()


def without_qualifier(title: str) -> str:
    """Turn "Mercury (planet)" into "Mercury"."""
    return _QUALIFIER.sub("", title) or title


def _plain(text: str) -> str:
    return collapse_spacing(text).replace("; ", ", ")
