"""This module derives what the search index keeps of a record: a packed vector and a row of integers."""

from base64 import b64encode
from collections.abc import Sequence
from enum import IntFlag, auto
from typing import NamedTuple
from zlib import crc32

import numpy as np
import orjson
from numpy.typing import NDArray

from app.domain.model.clock import to_micros, to_seconds
from app.domain.model.positions import thread_of
from app.domain.model.records import Role
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.store.graph import lookup_tokens, rule_tokens
from app.store.graph.wire import VECTOR_DECIMALS

# The prefix keeps both apart from the attributes of an adopted graph.
VECTOR_PROPERTY, FEATURES_PROPERTY = "memory_vector", "memory_features"
_NEVER = 2**62


class Flag(IntFlag):
    """A flag is a yes-or-no feature of a fact. Their order is part of the storage format."""

    APPROVED = auto()
    ONCE_APPROVED = auto()
    ASKS = auto()
    BY_ASSISTANT = auto()
    IN_SUPERSEDED_DOCUMENT = auto()
    PINNED = auto()
    BOUND = auto()
    HAS_ADDRESSEE = auto()  # A rule that says whom it is for.
    REPLACED = auto()  # It has an end, or a later fact has outdated it.


class RankFeatures[T](NamedTuple):
    """Rank features are what filters and ranking read of a fact, in stored order.

    `T` is an integer, or a column of them.
    """

    flags: T
    position: T  # See `app.domain.model.positions`. It is 0 for a fact that was stored word for word.
    thread: T  # Equal for the facts of one session or document, and 0 for neither.
    statement: T  # Equal for the facts of one statement.
    uuid: T  # This and `successor` stand for uuids.
    successor: T  # The fact that ended or outdated it, or 0.
    length: T
    term_count: T
    confidence: T  # In millionths.
    subject: T  # `name_id` of each endpoint.
    object: T
    said_at: T  # This and the period are seconds since 1970.
    period_start: T  # The time that the text talks about. Both ends are 0 if it names none.
    period_end: T
    valid_us: T
    invalid_us: T
    created_us: T
    changed_us: T


def dump_features(fact: TrackedFact, term_count: int) -> str:
    first, invalid_at = fact.vouched_evidence[0], fact.invalid_at
    period_start, period_end = _period(fact)
    successor = fact.superseded_by or fact.outdated_by
    features = RankFeatures(
        flags=_flags(fact),
        position=fact.place or 0,
        thread=_thread(fact.place, first.session_id),
        statement=name_id(fact.statement_uuid),
        uuid=name_id(fact.uuid),
        successor=0 if successor is None else name_id(successor),
        length=len(fact.text),
        term_count=term_count,
        confidence=round(1e6 * max(item.confidence for item in fact.vouched_evidence)),
        subject=name_id(fact.subject.name),
        object=name_id(fact.object.name),
        said_at=to_seconds(first.reference_time),
        period_start=period_start,
        period_end=period_end,
        valid_us=to_micros(fact.valid_at),
        invalid_us=_NEVER if invalid_at is None else to_micros(invalid_at),
        created_us=to_micros(fact.created_at),
        changed_us=to_micros(fact.history[-1].at if fact.history else fact.created_at),
    )
    return orjson.dumps(tuple(features)).decode()


def name_id(name: str) -> int:
    """Return the lookup token of a whole name as a number, which fits in a column."""
    return int(lookup_tokens.name_term(name)[1:], 16)


def name_token(identifier: int) -> str:
    """Return the lookup token that `name_id` made a number of."""
    return f"x{identifier:012x}"


def quantised(vector: Vector) -> NDArray[np.int8]:
    """Scale a vector, or each row of a matrix, into bytes on its own, so that it depends on no other."""
    # FalkorDB holds the rounded values, and an export of those must give the same bytes again.
    rounded = vector.astype(np.float64).round(VECTOR_DECIMALS)
    peak = np.abs(rounded).max(axis=-1, keepdims=True)
    return np.asarray(np.rint(rounded * (127 / (peak + (peak == 0)))), np.int8)


def packed(vector: Vector) -> str:
    """Return the vector as a short string, which Cypher reads ten times as fast as a list of floats."""
    return packed_all([vector])[0]


def packed_all(vectors: Sequence[Vector]) -> list[str]:
    return [b64encode(row.tobytes()).decode() for row in quantised(np.array(vectors))] if vectors else []


def _flags(fact: TrackedFact) -> int:
    flags = (
        (Flag.APPROVED, fact.approved),
        (Flag.ONCE_APPROVED, fact.was_ever_approved),
        (Flag.ASKS, fact.text.rstrip().endswith(("?", "？", "؟"))),
        (Flag.BY_ASSISTANT, all(item.role is Role.ASSISTANT for item in fact.evidence)),
        (Flag.IN_SUPERSEDED_DOCUMENT, fact.in_superseded_document),
        (Flag.PINNED, fact.pinned),
        (Flag.HAS_ADDRESSEE, any(name.is_addressee for name in rule_tokens.names_of(fact))),
        (Flag.BOUND, bool(fact.applies_to)),
        (Flag.REPLACED, bool(fact.endings or fact.outdated_by)),
    )
    return sum(flag for flag, applies in flags if applies)


def _thread(position: int | None, session_id: str | None) -> int:
    if session_id is not None:
        return -1 - crc32(session_id.encode())
    # External facts that merely share an episode are not about one thing.
    return 0 if position is None else thread_of(position)


def _period(fact: TrackedFact) -> tuple[int, int]:
    if fact.period is not None:
        return to_seconds(fact.period[0]), to_seconds(fact.period[1])
    start = to_seconds(fact.valid_at)
    return (0, 0) if fact.valid_at == fact.vouched_evidence[0].reference_time else (start, start + 1)
