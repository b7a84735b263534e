"""This module picks the words by which to look for a statement's rivals."""

from app.extraction.changes.claims import keys_of
from app.extraction.changes.slots import slots_of
from app.extraction.changes.utterances import Utterance

_MAX_WORDS = 8


def probe_words(utterance: Utterance, *, is_rule: bool) -> list[str]:
    """Return terms of which a rival has at least one, or none if the statement cannot take part in a change.

    Most of what is stored reports events, and those cost no search.
    """
    claims = utterance.claims
    if not is_rule:
        claims = tuple(claim for claim in claims if not claim.is_event or claim.may_be_outcome)
        if utterance.is_reported or not any(any(slots_of(claim)) for claim in claims):
            return []
    owners = keys_of([phrase for claim in claims for phrase in claim.theme])
    others = keys_of([phrase for claim in claims for phrase in claim.objects if not phrase.kind.is_amount])
    return [*sorted(owners), *sorted(others - owners)][:_MAX_WORDS]
