"""These rules tell what a record's fields are for: which is its id, which its name and which its status."""

from collections.abc import Sequence

from app.extraction.blocks.block import Field
from app.extraction.blocks.wording import ID
from app.text.lexicon import listed_tag
from app.text.listings import ordered_words, words

_NAME_KEYS = ("name", "full name", "display name", "title", "label", "username")
_ID_KEYS = ordered_words("id key sku number no ref reference uuid")
_ID_ENDINGS = words("id key number no ref reference code")
_NOT_IDS = words("phone mobile fax tax vat error status country currency post postal zip api secret access")
_PARTIES = ordered_words("company vendor supplier customer client user person product service account email")
_STATUS_KEYS = words("status state stage phase")
_MAX_NAME_WORDS = 6
_MAX_NAME_CHARS = 80
_MAX_VALUE_CHARS = 160


def is_name_sized(text: str) -> bool:
    return len(text) <= _MAX_NAME_CHARS and text.count(" ") < _MAX_NAME_WORDS and not is_prose(text)


def is_prose(text: str) -> bool:
    """Tell whether a value is better read as sentences than as one field."""
    is_sentence = text.endswith((".", "!", "?", "。")) and text.count(" ") > 4
    return is_sentence or len(text) > _MAX_VALUE_CHARS


def is_status(field: Field) -> bool:
    name = field.name.lower()
    is_region = name.endswith("address state") or (len(field.value) == 2 and field.value.isupper())
    return name.rpartition(" ")[2] in _STATUS_KEYS and not is_region


def _may_name(field: Field) -> bool:
    is_word = any(map(str.isalnum, field.value)) and field.value not in ("true", "false")
    return is_word and not field.items and is_name_sized(field.value)


def name_field(fields: Sequence[Field], kind: str) -> Field | None:
    named = {field.name.lower(): field for field in fields if _may_name(field)}
    return next((named[key] for key in (*_NAME_KEYS, f"{kind} name") if key in named), None)


def with_full_name(fields: Sequence[Field]) -> list[Field]:
    """Join a first and a last name into one field."""
    given = next((field for field in fields if field.name in ("first name", "given name")), None)
    family = next((field for field in fields if field.name in ("last name", "family name", "surname")), None)
    if given is None or family is None:
        return list(fields)
    span = min(given.start, family.start), max(given.end, family.end)
    full = Field("full name", f"{given.value} {family.value}", *span)
    return [full if field is given else field for field in fields if field is not family]


def party_field(fields: Sequence[Field]) -> Field | None:
    """Return the field that says whom or what a record without a name of its own concerns."""
    named = {field.name.lower(): field for field in fields if _may_name(field)}
    keys = (*_PARTIES, *(key for key in named if key.endswith(" name")))
    return next((named[key] for key in keys if key in named), None)


def id_field(fields: Sequence[Field], kind: str) -> tuple[Field, str] | None:
    """Return the field that holds a record's id, with the kind of thing that it is the id of."""
    named = {field.name.lower(): field for field in fields if _may_name(field) and " " not in field.value}
    for key in (*_ID_KEYS, *(f"{kind} {ending}" for ending in sorted(_ID_ENDINGS))):
        if key in named:
            return named[key], kind
    for key, field in named.items():
        thing, _, ending = key.rpartition(" ")
        if not _NOT_IDS.isdisjoint(key.split()):
            continue
        if thing and ending in _ID_ENDINGS:
            return field, thing
        if ID.fullmatch(field.value):
            # "mrn" is what a patient's id is called, but under "invoice" stands the id of an invoice.
            return field, key if listed_tag(ending) else kind or key
    return None
