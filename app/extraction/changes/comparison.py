"""This module gives the verdict on a later statement and an earlier one.

A change needs the same owner, attribute and scope. When in doubt, the verdict is one that ends nothing.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from app.extraction.changes import cues
from app.extraction.changes.alignment import Alignment
from app.extraction.changes.claims import Claim
from app.extraction.changes.hints import counts_again, may_follow
from app.extraction.changes.phrases import Kind
from app.extraction.changes.retractions import disowns_value, retracts
from app.extraction.changes.slots import slots_of
from app.extraction.changes.successions import succeeds
from app.extraction.changes.utterances import Utterance
from app.extraction.changes.values import is_handover, leaves_scope_unsaid, new_value

type Names = Sequence[frozenset[str]]


class Verdict(IntEnum):
    """What a later statement does to an earlier one, in rising certainty."""

    UNRELATED = 0
    FOLLOWS = 1  # It reports some change in the same matter.
    DIFFERS = 2  # It gives the same slot another value.
    REPLACES = 3  # It says that the earlier value no longer holds.


def compare(earlier: Utterance, later: Utterance, similarity: float = 0.0, same_names: Names = ()) -> Verdict:
    """Return the verdict.

    `similarity` is the cosine of the two texts, which can support a link and never an ending.
    `same_names` holds the keys of each entity that both are known to touch.
    """
    two_people = earlier.is_about_speaker and later.is_about_speaker and not earlier.has_author_of(later)
    if two_people or later.is_reported or earlier.has_other_id_than(later):
        return Verdict.UNRELATED
    if earlier.is_pleasantry and not later.announces_change:
        return Verdict.UNRELATED
    verdict = _by_slot(earlier, later, similarity, same_names) if later.is_own_word else Verdict.UNRELATED
    return verdict or (Verdict.FOLLOWS if counts_again(earlier, later, similarity) else Verdict.UNRELATED)


def _by_slot(earlier: Utterance, later: Utterance, similarity: float, same_names: Names) -> Verdict:
    corrects = not later.forms.isdisjoint(cues.CORRECTS)
    verdicts, says_more = [Verdict.UNRELATED], False
    for claim in earlier.claims:
        if (claim.planned and not claim.modal) or (claim.is_event and not corrects):
            continue
        matches = _alignments(claim, earlier, later, same_names)
        verdicts.append(max((_verdict(match, similarity) for match in matches), default=Verdict.UNRELATED))
        says_more |= verdicts[-1] is not Verdict.REPLACES and not _only_leads_in(claim, earlier)
    best = max(verdicts)
    if best is Verdict.REPLACES:
        # Ending a sentence would also end whatever else it says.
        return Verdict.DIFFERS if says_more or not earlier.is_own_word else best
    return best if earlier.is_definite or later.forms & cues.FORMER else Verdict.UNRELATED


def _only_leads_in(claim: Claim, utterance: Utterance) -> bool:
    """Tell whether the claim only announces the next: "Acme changed banks; their account is now …"."""
    return claim.changes and claim is not utterance.claims[-1] and len(claim.objects) <= 1 and claim.has_agent


def _alignments(claim: Claim, earlier: Utterance, later: Utterance, same_names: Names) -> Iterator[Alignment]:
    for slot in slots_of(claim):
        for other in (other for other in later.claims if other.forms.isdisjoint(cues.ALSO)):
            # "Will" makes a plan, except of something that was only ever scheduled.
            is_scheduled = claim.future or any(phrase.kind is Kind.DATE for phrase in slot.values[:1])
            is_as_real = other.modal == claim.modal if claim.planned else not other.planned
            is_rearranged = other.overrules and other.verb in cues.LINKING | {claim.verb}
            if is_as_real and (is_scheduled or is_rearranged or not other.future):
                yield Alignment(slot, other, earlier, later, same_names)


def _verdict(match: Alignment, similarity: float) -> Verdict:
    if match.claim.is_for_a_day and not any(phrase.kind is Kind.DATE for phrase in match.slot.values):
        return Verdict.UNRELATED
    if not match.slot.is_named and match.earlier.is_set_apart_from(match.later):
        return Verdict.UNRELATED
    is_other_end = match.slot.claim.verb in cues.STARTS and cues.ENDS & {match.claim.verb, *match.claim.keys}
    if match.has_other_scope or is_other_end:
        return Verdict.UNRELATED
    if match.missing:
        verdict = Verdict.REPLACES if disowns_value(match) else Verdict.UNRELATED
    else:
        verdict = _on_same_owner(match)
    if verdict is Verdict.UNRELATED and succeeds(match):
        verdict = Verdict.REPLACES
    if verdict is Verdict.UNRELATED and may_follow(match, similarity):
        return Verdict.FOLLOWS
    return verdict if _is_lasting_and_whole(match) else min(verdict, Verdict.DIFFERS)


def _on_same_owner(match: Alignment) -> Verdict:
    if retracts(match):
        return Verdict.REPLACES
    value = new_value(match)
    if value is None or not (value.is_announced or value.is_single):
        return Verdict.UNRELATED
    is_worded = (
        value.is_announced or is_handover(match) or match.is_worded_as_change or match.later.gives_cause
    )
    return (
        Verdict.REPLACES
        if is_worded and not (leaves_scope_unsaid(match, value.before) or value.is_joined_by_old)
        else Verdict.DIFFERS
    )


def _is_lasting_and_whole(match: Alignment) -> bool:
    """An exception or a wish ends nothing. Nor does a change to one of several values, or elsewhere."""
    earlier, later, slot = match.earlier, match.later, match.slot
    is_list = any(phrase.lead in ("and", "or", "plus") for phrase in slot.claim.phrases)
    two_users = None not in (earlier.user_id, later.user_id) and earlier.user_id != later.user_id
    repeats_heading = earlier.context - cues.NOTICES <= later.context | later.keys
    is_in_scope = slot.is_named or (repeats_heading and not two_users)
    if match.claim.verb == "want" != slot.claim.verb:
        return False
    return is_in_scope and not (match.is_brief or is_list or earlier.rambles or later.forms & cues.ALSO)
