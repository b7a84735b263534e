"""What ranking needs to know of a fact, as short properties that are quick to fetch for hundreds."""

from zlib import crc32

import numpy as np
import orjson

from app.domain.candidates import Traits
from app.domain.model.clock import to_seconds
from app.domain.model.positions import thread_of
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.store.graph import lookup_tokens
from app.store.graph.wire import VECTOR_DECIMALS
from app.text.names import name_key


def dump_traits(fact: TrackedFact) -> str:
    first = fact.evidence[0]
    traits = Traits(
        seq=fact.seq,
        approved=fact.approved,
        place=fact.place,
        thread=_thread(fact.place, first.session_id),
        text_digest=crc32(name_key(fact.text).encode()),
        length=len(fact.text),
        asks=fact.text.rstrip().endswith(("?", "？")),
        said_at=to_seconds(first.reference_time),
        period=_period(fact),
        subject=lookup_tokens.name_term(fact.subject.name),
        object=lookup_tokens.name_term(fact.object.name),
    )
    return orjson.dumps(tuple(traits)).decode()


def sketch_of(vector: Vector) -> str:
    """Equal before and after the vector is stored, which rounds its smallest values to zero."""
    return np.packbits(vector > 0.5 * 10**-VECTOR_DECIMALS).tobytes().hex()


def _thread(place: int | None, session_id: str | None) -> int | None:
    """External facts that merely share an episode are not about one thing."""
    if session_id is not None:
        return -1 - crc32(session_id.encode())
    return None if place is None else thread_of(place)


def _period(fact: TrackedFact) -> tuple[int, int] | None:
    if fact.period is not None:
        return to_seconds(fact.period[0]), to_seconds(fact.period[1])
    start = to_seconds(fact.valid_at)
    return None if fact.valid_at == fact.evidence[0].reference_time else (start, start + 1)
