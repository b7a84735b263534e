"""This module makes the tokens of the full-text indexes, and the queries over them.

`terms` holds words. `marks` holds a token for each thing that a record can be looked up by, so one
index serves every filter. Both use only lower-case letters and digits: no text can be query syntax.

The index spends about 300 bytes on each distinct token and 7 on each use of one. So no token of a fact is
its own: `seq`, `identity` and `statement` find a few other facts too, which the caller leaves out.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from app.domain.model.authority import Source
from app.domain.model.filters import TagMode
from app.domain.model.records import ExternalRef
from app.domain.model.tracked_fact import Identity, TimelineKey, TrackedFact
from app.text.names import name_key
from app.text.spellings import spelling_key
from app.text.terms import STOP_WORDS

APPROVED, UNAPPROVED = "xa1", "xa0"
DISPUTED = "xd1"
CHANGES_STATE = "xc1"
OUTDATED, NOT_OUTDATED = "xo1", "xo0"
PINNED, NOT_PINNED = "xp1", "xp0"
PROPOSED, NOT_PROPOSED = "xq1", "xq0"
REVIEWED, UNREVIEWED = "xr1", "xr0"
PAGED = "xg1"  # The fact's older evidence is on pages.
EXPIRES = "xexpires"
NOTHING = "xnothing"  # No record has it.
# Records have a token for `seq // BUCKET_SIZE`, which lets a page skip to its cursor.
BUCKET_SIZE = 256
BUCKET_PREFIX = "xbucket"
_SEQS_PER_TOKEN = 4
_BYTE_TO_BASE_32 = b"0123456789abcdefghijklmnopqrstuv" * 8

_PLAIN_TERM = re.compile(r"[a-z0-9]{1,40}")


def _hashed(*parts: str, size: int = 10) -> str:
    return "x" + blake2b("\0".join(parts).encode(), digest_size=size).hexdigest()


@lru_cache(maxsize=4_096)
def _short(*parts: str) -> str:
    """Return a token of 65 bits in the fewest characters, for what only facts are looked up by."""
    return (
        "y" + blake2b("\0".join(parts).encode(), digest_size=13).digest().translate(_BYTE_TO_BASE_32).decode()
    )


def _pair(*parts: str) -> tuple[str, str]:
    """Return two tokens of 4,096 each, which few facts have both of."""
    digits = _hashed(*parts, size=3)
    return f"xh{digits[1:4]}", f"xl{digits[4:]}"


@lru_cache(maxsize=50_000)
def term(word: str) -> str:
    """Return a word's token. Plain words stay readable for stock Graphiti's keyword search."""
    return word if _PLAIN_TERM.fullmatch(word) and word not in STOP_WORDS else _hashed("term", word, size=6)


@lru_cache(maxsize=4_096)
def name_term(name: str) -> str:
    """Return the token that stands for a whole name among a fact's terms."""
    return _hashed("name", name_key(name), size=6)


def tier(approved: bool) -> str:
    return APPROVED if approved else UNAPPROVED


def authority(rank: int) -> str:
    return f"xu{rank}"


def bucket(number: int) -> str:
    return f"{BUCKET_PREFIX}{number}"


def seq(number: int) -> str:
    """Return a token that finds a fact in a large group several times as quickly as the range index does."""
    return f"xs{number // _SEQS_PER_TOKEN}"


def subject(entity_uuid: str) -> str:
    return _short("subject", entity_uuid)


def endpoint(entity_uuid: str) -> str:
    return _short("end", entity_uuid)


def relation(name: str) -> str:
    return _short("relation", name)


def timeline(key: TimelineKey) -> str:
    """Return the query for a timeline, which takes two tokens."""
    return all_of([subject(key[0]), line(key[1])])


def line(state_or_relation: str) -> str:
    return _short("line", state_or_relation)


def identity(key: Identity) -> tuple[str, str]:
    return _pair("identity", *key)


def episode(uuid: str) -> str:
    return _short("episode", uuid)


def paged_fact(uuid: str) -> str:
    """Return the token of one paged fact. Few facts are paged, so each can have its own."""
    return _short("paged", uuid)


def ended_by(fact_uuid: str) -> str:
    return _short("ended by", fact_uuid)


def outdated_by(fact_uuid: str) -> str:
    return _short("outdated by", fact_uuid)


def applies_to(name: str) -> str:
    return _short("applies to", spelling_key(name))


def statement(uuid: str) -> tuple[str, str]:
    return _pair("statement", uuid)


def source(of_fact: Source) -> str:
    return f"xf{of_fact.rank}"


def for_curation(fact: TrackedFact) -> list[str]:
    """Return the tokens by which a fact is found for review, and along with the facts that it is tied to."""
    return [
        *statement(fact.statement_uuid),
        source(fact.source),
        PROPOSED if fact.proposed else NOT_PROPOSED,
        REVIEWED if fact.reviewed else UNREVIEWED,
        PINNED if fact.pinned else NOT_PINNED,
        OUTDATED if fact.outdated_by else NOT_OUTDATED,
        *(applies_to(name) for name in fact.applies_to if fact.approved),
        *([outdated_by(fact.outdated_by)] if fact.outdated_by else []),
    ]


def conflict(uuid: str) -> str:
    return _short("conflict", uuid)


def tag(name: str) -> str:
    return _hashed("tag", name)


def session(session_id: str) -> str:
    return _hashed("session", session_id)


def external_id(value: str) -> str:
    return _hashed("external id", value, size=16)


def external_ref(spelling: str) -> str:
    return _short("external ref", spelling)


def external_refs(ref: ExternalRef) -> tuple[str, str]:
    return external_ref(f"{ref.system}:{ref.id}"), external_ref(ref.id)


def entity_name(name: str) -> str:
    return _hashed("entity", spelling_key(name))


def short_form(name: str) -> str:
    return _hashed("short form", spelling_key(name))


def kind(episode_kind: str) -> str:
    return f"xkind{episode_kind}"


def has(token: str, field: str = "marks") -> str:
    return f'@{field}:"{token}"'  # Unquoted, the query would be stemmed.


def all_of(tokens: Iterable[str], field: str = "marks") -> str:
    return both(*(has(token, field) for token in tokens))


def any_of(tokens: Iterable[str], field: str = "marks") -> str:
    """Return a query for any of the tokens. Without tokens it is empty, which `both` ignores."""
    alternatives = "|".join([f'"{token}"' for token in tokens])
    return f"(@{field}:({alternatives}))" if alternatives else ""


def both(*queries: str) -> str:
    return " ".join(f"({query})" for query in queries if query)


def tagged(tags: Iterable[str], mode: TagMode) -> str:
    return (all_of if mode == "all" else any_of)(map(tag, tags))
