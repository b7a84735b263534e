"""This module picks the words by which to look for a statement's rivals."""

from app.extraction.changes import cues
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.phrases import Kind
from app.extraction.changes.slots import slots_of
from app.extraction.changes.utterances import Utterance

_MAX_WORDS = 8
_STATUSES = frozenset(status for pair in cues.OPPOSITES for side in pair for status in side)


def probe_words(utterance: Utterance, *, is_rule: bool) -> list[str]:
    """Return terms of which a rival has at least one, or none if the statement cannot take part in a change.

    Most of what is stored reports events or makes remarks, and those cost no search.
    """
    claims = utterance.claims
    if not is_rule:
        is_said = utterance.is_own_word or (utterance.is_about_speaker and not utterance.is_reported)
        if not (is_said and any(_may_take_part(claim, utterance) for claim in claims)):
            return []
    owners = keys_of([phrase for claim in claims for phrase in claim.theme])
    others = keys_of([phrase for claim in claims for phrase in claim.objects])
    return [*sorted(owners), *sorted(key for key in others - owners if not key[0].isdigit())][:_MAX_WORDS]


def _may_take_part(claim: Claim, utterance: Utterance) -> bool:
    if utterance.announces_change or any(phrase.lead in cues.FORMER for phrase in claim.objects):
        return True
    if claim.is_event and utterance.is_short and utterance.is_chat and claim.direct_object:
        return True  # "I dyed my hair black."
    if claim.is_event:
        return _may_be_outcome(claim) and (claim is utterance.claims[0] or claim.verb != "be")
    has_value = any(phrase.kind is not Kind.WORD for phrase in claim.objects)
    if claim is utterance.claims[0] or claim.negated:
        return has_value or any(slots_of(claim))
    return has_value or (not claim.progressive and any(slots_of(claim)))


def _may_be_outcome(claim: Claim) -> bool:
    """Tell whether an event may close a matter, fill a post or add to a count: "was paid", "has read 12"."""
    is_phrasal = bool(claim.particle) or any(p.lead in ("as", "off", "out", "not") for p in claim.objects)
    is_total = claim.perfect or not claim.forms.isdisjoint(cues.TOTALS)
    if is_phrasal or is_total or claim.passive or claim.verb in cues.SUCCEEDS | {"be", "join"}:
        return True
    # An outcome befalls one known thing, and names no other party.
    parties = [
        phrase
        for phrase in claim.objects
        if phrase.lead in ("", "to", "with", "from") and not phrase.is_near_day
    ]
    if claim.verb in _STATUSES:
        return len(parties) <= 1 and not any(phrase.is_indefinite for phrase in parties)
    return len(claim.objects) <= 1 and all(phrase.kind is Kind.WORD for phrase in claim.objects)
