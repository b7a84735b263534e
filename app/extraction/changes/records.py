"""A record that is seen again changes the facts whose fields it gives other values."""

from collections.abc import Sequence

from app.domain.model.tracked_fact import TrackedFact
from app.extraction.blocks.wording import fields_of
from app.extraction.changes.comparison import Verdict


def record_verdict(earlier: TrackedFact, later: Sequence[TrackedFact]) -> tuple[Verdict, TrackedFact] | None:
    """Return the verdict on a record's fact, with the first of the record's `later` facts that changes it.

    A partial update only outdates it, since ending it would lose the fields that were not given again.
    """
    fields = fields_of(earlier.text)
    given = [(fact, fields_of(fact.text)) for fact in later]
    for fact, values in given:
        if any(fields.get(name, value).casefold() != value.casefold() for name, value in values.items()):
            is_whole = fields.keys() <= {name for _, values in given for name in values}
            return Verdict.REPLACES if is_whole else Verdict.DIFFERS, fact
    return None
