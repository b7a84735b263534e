"""These rules end a value although the later statement is built differently from the earlier one.

They ask less of the grammar than the slot rules do, and more of the values, which must be of one sort.
"""

from collections.abc import Sequence
from itertools import product

from app.extraction.changes import cues
from app.extraction.changes.alignment import TOWARDS, Alignment
from app.extraction.changes.claims import keys_of
from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.changes.retractions import is_left_behind, outlasts, parts_with
from app.extraction.changes.slots import is_former
from app.extraction.changes.values import have_one_type, leaves_scope_unsaid


def succeeds(match: Alignment) -> bool:
    """Tell whether either rule fits, and the statement is about nothing else than the slot's owner."""
    slot, later = match.slot, match.later
    if slot.claim.negated or later.rambles or outlasts(slot.claim) or _names_neighbour(match):
        return False
    unsaid = {key for key in match.missing if not later.mentions(key)} - match.earlier.speaker
    # The attribute of "my supplier is EDF" may go unsaid. The subject of "my sister lives in Leeds" may not.
    is_named = unsaid <= slot.nouns if slot.claim.verb == "be" else not unsaid
    is_named &= any(map(later.mentions, slot.required))
    return is_named and (sees_off_value(match) or gives_next_value(match))


def sees_off_value(match: Alignment) -> bool:
    """Match the old value named as gone, beside a successor: "I left EDF for Octopus"."""
    claim, gone = match.claim, _gone(match)
    named = keys_of([p for p in gone if match.unexplained(p) <= {"place"}]) - match.earlier.speaker
    values = (value for value in match.slot.values if value.keys & named and not is_left_behind(match, value))
    said = (phrase for other in match.later.claims if not other.negated for phrase in other.phrases)
    pairs = product(values, (phrase for phrase in said if match.unexplained(phrase) and phrase not in gone))
    is_contrast = len(match.gained) == 1 and (claim.changes or not claim.past) and not claim.negated
    return any(_are_of_one_sort(old, new) or (is_contrast and old.kind is new.kind) for old, new in pairs)


def _gone(match: Alignment) -> Sequence[Phrase]:
    """Return the phrases that the claim gives as left behind."""
    claim = match.claim
    if claim.ceased:
        return () if match.gained else claim.phrases
    gives_up_owner = keys_of(claim.objects) & match.slot.required  # "Stour sold the pub to Maggie."
    parts = parts_with(claim, match.slot.claim)
    if parts and (gives_up_owner or (claim.verb in cues.RESIGNS and not claim.objects)):
        return () if any(phrase.is_indefinite for phrase in claim.objects) else claim.subject
    former = [phrase for phrase in claim.objects if is_former(phrase, claim)]
    if parts or (claim.past and claim.verb in cues.EXCHANGES and not (claim.negated or former)):
        return claim.subject if claim.passive else claim.objects[:1]
    if claim.is_event and claim.forms.isdisjoint(cues.CORRECTS):
        return [phrase for phrase in claim.objects[:1] if phrase.is_possessed and phrase.head == "place"]
    return former if claim.changes or match.has_same_verb or match.slot.is_thing else ()


def gives_next_value(match: Alignment) -> bool:
    """Match a worded change whose only news is a value like the old one: "my rate is now 4.6%"."""
    slot, claim, old = match.slot, match.claim, match.slot.claim
    if claim.negated or slot.is_inverse or not (match.gained and match.is_worded_as_change):
        return False
    after, *others = match.gained
    if any(after.kind is not Kind.DATE or p.lead != "at" or not p.kind.is_amount for p in others):
        return False  # Only a day may bring its hour.
    before = next((value for value in match.lost if _are_of_one_sort(value, after)), None)
    if before is None or after not in claim.objects or leaves_scope_unsaid(match, before):
        return False
    is_result = claim.changes and after.lead in TOWARDS | {"for", "", before.lead}
    implied = cues.ASPECTS if cues.ASPECTS.isdisjoint(claim.keys) else frozenset()  # "The sofa is now $750."
    is_said = match.missing <= implied or slot.owner[0].head in claim.keys or match.has_attribute_word
    if before.is_bare_name:
        is_place = before.lead == "at" or (before.lead == "for" and old.verb != "be")
        is_moved = (is_result and claim.verb in cues.MOVES) or bool(cues.ASPECTS & keys_of(claim.subject))
        is_renamed = (is_result and match.has_attribute_word) or (match.has_new_one and claim.verb == "have")
        return slot.is_thing and is_said and (is_moved if is_place else is_renamed and not before.lead)
    if claim.is_event:  # "I hit a new best, 105 kilos."
        return match.has_new_one or "meant" in claim.forms
    if slot.nouns & after.keys and after.has_figure:  # "Can now be reached on extension 5280."
        return True
    is_given = claim.verb in cues.LINKING and after.lead in ("", before.lead) and old.verb not in cues.OFFERS
    is_single = before.kind is not Kind.WORD or "on" in (before.lead, after.lead)
    return is_said and (is_result or (is_given and is_single) or "instead" in claim.forms)


def _are_of_one_sort(before: Phrase, after: Phrase) -> bool:
    """Tell whether both are sums, dates, codes or names, or are kinds of one thing."""
    kinds = {before.kind, after.kind}
    if before.kind.is_amount and after.kind.is_amount:
        return have_one_type(before, after) and (kinds != {Kind.MEASURE} or bool(before.keys & after.keys))
    if Kind.CODE in kinds:  # A room is no extension.
        has_other_noun = len({before.head, after.head} - {""}) > 1 and not before.words[0].is_name
        return (
            kinds <= {Kind.CODE, Kind.NUMBER} and before.has_figure == after.has_figure and not has_other_noun
        )
    if Kind.WORD in kinds:  # "The day shift" and "the night shift".
        return before.head == after.head and min(len(before.keys), len(after.keys)) > 1
    return before.is_bare_name and after.is_bare_name


def _names_neighbour(match: Alignment) -> bool:
    """Tell whether the claim is about something next to the owner: "my sister", "its warehouse"."""
    claim = match.claim
    strange = [phrase for phrase in claim.theme if match.unexplained(phrase) and not phrase.lead]
    is_idiom = any(is_former(phrase, claim) for phrase in claim.objects)  # "Jumped ship from Android."
    moves_it = claim.has_agent and any(phrase.is_definite or not is_idiom for phrase in strange)
    return moves_it or bool(keys_of(strange) & match.slot.required)
