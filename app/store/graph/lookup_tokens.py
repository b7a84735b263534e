"""This module makes the tokens of the full-text indexes, and the queries over them.

`terms` holds words. `marks` holds a token for each thing that a record can be looked up by, so one
index serves every filter. Both use only lower-case letters and digits: no text can be query syntax.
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

APPROVED, UNAPPROVED = "xapproved", "xunapproved"
DISPUTED = "xdisputed"
CHANGES_STATE = "xchangesstate"
OUTDATED, NOT_OUTDATED = "xoutdated", "xnotoutdated"
PINNED, NOT_PINNED = "xpinned", "xnotpinned"
PROPOSED, NOT_PROPOSED = "xproposed", "xnotproposed"
REVIEWED, UNREVIEWED = "xreviewed", "xunreviewed"
EXPIRES = "xexpires"
NOTHING = "xnothing"  # No record has it.
# Records have a token for `seq // BUCKET_SIZE`, which lets a page skip to its cursor.
BUCKET_SIZE = 256
BUCKET_PREFIX = "xbucket"

_PLAIN_TERM = re.compile(r"[a-z0-9]{1,40}")


def _hashed(*parts: str, size: int = 10) -> str:
    return "x" + blake2b("\0".join(parts).encode(), digest_size=size).hexdigest()


@lru_cache(maxsize=50_000)
def term(word: str) -> str:
    """Return a word's token. Plain words stay readable for stock Graphiti's keyword search."""
    return word if _PLAIN_TERM.fullmatch(word) and word not in STOP_WORDS else _hashed("term", word, size=6)


def name_term(name: str) -> str:
    """Return the token that stands for a whole name among a fact's terms."""
    return _hashed("name", name_key(name), size=6)


def tier(approved: bool) -> str:
    return APPROVED if approved else UNAPPROVED


def authority(rank: int) -> str:
    return f"xauthority{rank}"


def bucket(number: int) -> str:
    return f"{BUCKET_PREFIX}{number}"


def seq(number: int) -> str:
    """Return a token that finds a fact in a large group four times as quickly as the range index does."""
    return f"xseq{number}"


def at_seqs(numbers: Iterable[int]) -> list[str]:
    """Return a query for each seq."""
    return [has(seq(number)) for number in dict.fromkeys(numbers)]


def subject(entity_uuid: str) -> str:
    return _hashed("subject", entity_uuid)


def endpoint(entity_uuid: str) -> str:
    return _hashed("end", entity_uuid)


def relation(name: str) -> str:
    return _hashed("relation", name)


def timeline(key: TimelineKey) -> str:
    """Return the query for a timeline, which takes two tokens."""
    return all_of([subject(key[0]), line(key[1])])


def line(state_or_relation: str) -> str:
    return _hashed("line", state_or_relation)


def identity(key: Identity) -> str:
    return _hashed("identity", *key)


def episode(uuid: str) -> str:
    return _hashed("episode", uuid)


def ended_by(fact_uuid: str) -> str:
    return _hashed("ended by", fact_uuid)


def outdated_by(fact_uuid: str) -> str:
    return _hashed("outdated by", fact_uuid)


def applies_to(name: str) -> str:
    return _hashed("applies to", spelling_key(name))


def statement(uuid: str) -> str:
    return _hashed("statement", uuid)


def source(of_fact: Source) -> str:
    return f"xsource{of_fact.rank}"


def for_curation(fact: TrackedFact) -> list[str]:
    """Return the tokens by which a fact is found for review, and along with the facts that it is tied to."""
    return [
        statement(fact.statement_uuid),
        source(fact.source),
        PROPOSED if fact.proposed else NOT_PROPOSED,
        REVIEWED if fact.reviewed else UNREVIEWED,
        PINNED if fact.pinned else NOT_PINNED,
        OUTDATED if fact.outdated_by else NOT_OUTDATED,
        *(applies_to(name) for name in fact.applies_to if fact.approved),
        *([outdated_by(fact.outdated_by)] if fact.outdated_by else []),
    ]


def conflict(uuid: str) -> str:
    return _hashed("conflict", uuid)


def tag(name: str) -> str:
    return _hashed("tag", name)


def session(session_id: str) -> str:
    return _hashed("session", session_id)


def external_id(value: str) -> str:
    return _hashed("external id", value, size=16)


def external_ref(spelling: str) -> str:
    return _hashed("external ref", spelling)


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
    alternatives = "|".join(f"({has(token, field)})" for token in tokens)
    return f"({alternatives})" if alternatives else ""


def both(*queries: str) -> str:
    return " ".join(f"({query})" for query in queries if query)


def tagged(tags: Iterable[str], mode: TagMode) -> str:
    return (all_of if mode == "all" else any_of)(map(tag, tags))
