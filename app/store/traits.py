"""What ranking needs to know of a fact, as one short property that is quick to fetch for hundreds."""

from zlib import crc32

import orjson

from app.domain.candidates import Traits
from app.domain.clock import to_seconds
from app.domain.names import name_key
from app.domain.records import Fact
from app.domain.tracked_fact import TrackedFact
from app.store import marks


def dump_traits(fact: TrackedFact, card: Fact) -> str:
    traits = Traits(
        seq=fact.seq,
        approved=fact.approved,
        place=fact.place,
        text_digest=crc32(name_key(fact.text).encode()),
        length=len(fact.text),
        asks=fact.text.rstrip().endswith(("?", "？")),
        said_at=to_seconds(card.reference_time),
        period_start=to_seconds(fact.period[0] if fact.period else fact.valid_at),
        period_end=to_seconds(fact.period[1]) if fact.period else None,
        subject=marks.name_term(fact.subject.name),
        object=marks.name_term(fact.object.name),
    )
    return orjson.dumps(tuple(traits)).decode()
