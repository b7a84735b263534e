"""These rules are looser than a slot's, so they can link two statements and never end one."""

from collections.abc import Iterator
from itertools import product

from app.extraction.changes import cues
from app.extraction.changes.alignment import PLACING, TOWARDS, Alignment
from app.extraction.changes.claims import keys_of
from app.extraction.changes.lookalikes import (
    has_other_owner,
    has_other_scope,
    has_other_type,
    is_other_tie,
    is_plain_pair,
    is_remark,
    may_have_same_owner,
    names_neighbour,
    repeats_value,
)
from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.changes.places import may_be_place
from app.extraction.changes.retractions import outlasts, parts_with
from app.extraction.changes.slots import is_former
from app.extraction.changes.utterances import Utterance
from app.extraction.changes.values import have_one_type

# Cosines on the default embedder's scale. The less the wording says, the higher one is needed.
RELATED = 0.35  # Below this, two statements are not compared at all.
_ALIKE = 0.5
_CLOSE = 0.62
_NEAR = 0.7

_PARTICLES = TOWARDS | {"off", "out", "up"}
_PLAIN = (Kind.NAME, Kind.WORD)

type _Pairs = list[tuple[Phrase, Phrase]]


def reports_change(match: Alignment, similarity: float) -> bool:
    """Match a claim that reports some change to the same owner, in words that no slot rule fits."""
    claim = match.claim
    if similarity < RELATED or not is_plain_pair(match) or has_other_scope(match):
        return False
    if similarity >= _NEAR and _is_sequel(match):
        return True
    if not may_have_same_owner(match):
        return False
    if match.slot.is_inverse:
        return _may_hand_over(match)
    if claim.drops or claim.negated:
        return _may_retract(match, similarity)
    pairs = [pair for pair in product(match.lost, match.gained) if have_one_type(*pair)]
    if claim.verb == match.slot.claim.verb != "be":
        return _may_displace_object(match, pairs)
    is_close = similarity >= _CLOSE and not is_remark(match)
    return _may_give_value(match, pairs, similarity) or (is_close and _is_news(match, pairs))


def counts_again(earlier: Utterance, later: Utterance, similarity: float) -> bool:
    """Match one speaker who gives another figure for the same thing, wherever in the sentence it stands."""
    if similarity < _ALIKE or not (earlier.is_about_speaker and later.is_about_speaker):
        return False
    if earlier.is_reported or not later.forms.isdisjoint({"another", "other", "additional", "extra"}):
        return False
    shared = {key for key in earlier.keys & later.keys - later.speaker if not key[0].isdigit()}
    return len(shared) >= 2 and any(
        before.kind is after.kind and have_one_type(before, after)
        for before in _figures(earlier)
        for after in _figures(later)
        if not (before.keys <= later.keys or after.keys <= earlier.keys)
    )


def names_earlier_value(earlier: Utterance, later: Utterance, similarity: float) -> bool:
    """Match a statement that gives a value of the earlier as the former one, however that is worded."""
    known = earlier.keys | earlier.company
    for claim in later.claims if similarity >= _ALIKE and not earlier.is_reported else ():
        if claim.planned or claim.is_event or any(map(outlasts, earlier.claims)):
            continue
        gone = claim.objects if claim.ceased else [p for p in claim.objects if is_former(p, claim)]
        owner = keys_of(claim.theme)
        is_same_owner = owner <= known or (not claim.ceased and len(owner & known) >= 2)
        if keys_of(gone) - later.speaker and keys_of(gone) <= known and owner & known and is_same_owner:
            return True
    return False


def _figures(utterance: Utterance) -> Iterator[Phrase]:
    """Yield the amounts and weekdays of states and running totals. Those of single events all hold."""
    for claim in utterance.claims:
        if claim.perfect or not claim.is_event or not claim.forms.isdisjoint(cues.TOTALS):
            amounts = (phrase for phrase in claim.objects if phrase.kind.is_amount)
            yield from (phrase for phrase in amounts if phrase.kind is not Kind.DATE or phrase.is_weekday)


def _is_sequel(match: Alignment) -> bool:
    """Match a very similar statement that has news in it, unless it is a known kind of look-alike."""
    slot, claim, earlier, later = match.slot, match.claim, match.earlier, match.later
    old = slot.claim
    if len(earlier.claims) > 1 or later.rambles or outlasts(old) or (claim.drops and is_other_tie(match)):
        return False
    if slot.is_inverse:  # "Rob now edits the newsletter."
        has_same_post = claim.verb == old.verb != "be" and claim.direct_object and not match.missing
        return bool(has_same_post) and (match.is_worded_as_change or later.gives_cause)
    if has_other_owner(match) or has_other_type(match) or not claim.keys & earlier.keys:
        return False
    is_worded = match.is_worded_as_change or later.gives_cause
    if claim.negated:
        return not match.gained and (claim.ceased or old.negated)
    if claim.verb == old.verb != "be":
        return later.gives_cause and not claim.is_event
    if not slot.is_thing:
        is_phrasal = claim.past and any(phrase.lead in _PARTICLES - TOWARDS for phrase in claim.objects)
        return (
            (is_worded or is_phrasal or claim.passive) and repeats_value(match) and not names_neighbour(match)
        )
    has_figures = any(phrase.has_figure for phrase in match.gained) and any(p.has_figure for p in match.lost)
    is_bare = not match.gained and not any(phrase.is_description for phrase in slot.values[:1])
    return (
        has_figures
        or is_bare
        or (is_worded and bool(match.gained) and not is_remark(match) and claim.verb != "be")
    )


def _may_hand_over(match: Alignment) -> bool:
    claim = match.claim
    has_successor = any(phrase.kind is Kind.NAME for phrase in match.gained)
    return has_successor and claim.verb in cues.SUCCEEDS and not any(p.is_indefinite for p in claim.objects)


def _may_retract(match: Alignment, similarity: float) -> bool:
    """Match a denial or a parting that names the earlier value, but says more than the sure rules allow."""
    slot, claim = match.slot, match.claim
    old = slot.claim
    if claim.negated:
        is_lasting = claim.ceased or (match.later.gives_cause and not claim.past)
        if not (is_lasting and match.has_same_verb):
            return False
    elif not parts_with(claim, old):
        return False
    elif claim.passive and old.verb == "be" and not any(phrase.lead for phrase in match.gained):
        return similarity >= _ALIKE  # "Was discharged."
    is_narrower = any(phrase.kind.is_amount for phrase in match.gained)
    said = match.later.keys if claim.negated else keys_of(claim.objects)
    names_it = bool(said & (keys_of(slot.values) - slot.required | slot.nouns))
    return names_it and not (is_other_tie(match) or is_narrower)


def _may_displace_object(match: Alignment, pairs: _Pairs) -> bool:
    """Match a verb that can take several objects, where the wording suggests that it has only the new one."""
    slot, claim = match.slot, match.claim
    if claim.is_event or any(phrase.is_indefinite and phrase not in match.lost for phrase in slot.values):
        return False
    owned = keys_of([before for before, _ in pairs if before.is_possessed]) - match.earlier.speaker
    if owned & keys_of(match.gained) or (claim.changes and pairs):
        return True
    is_manner = any(before.lead == after.lead in PLACING | {"from", "by"} for before, after in pairs)
    if claim.progressive and slot.claim.progressive and _has_names(pairs):
        return True  # "I'm reading Emma."
    return (match.is_worded_as_change or match.later.gives_cause) and (is_manner or claim.verb == "prefer")


def _may_give_value(match: Alignment, pairs: _Pairs, similarity: float) -> bool:
    """Match a new value of the right type, where the words do not show that the attribute is the same."""
    slot, claim = match.slot, match.claim
    old = slot.claim
    if not pairs or old.negated or outlasts(old):
        return False
    is_typed = any(before.kind is after.kind not in _PLAIN for before, after in pairs)
    is_named = _has_names(pairs)
    has_same_matter = slot.is_thing or repeats_value(match)
    if claim.changes and claim.verb in cues.RESIDENCE and not (slot.is_thing or is_typed):
        is_home = any(may_be_place(after) for _, after in pairs)
        return old.verb not in cues.RESIDENCE and is_home == (old.verb in ("rent", "be", "stay"))
    if claim.changes:
        has_result = is_named or any(after.lead for _, after in pairs)
        is_other_thing = len(match.gained) > 1 and not has_same_matter  # Another drug, with its own dose.
        return not is_other_thing and (is_typed or (has_result and (has_same_matter or similarity >= _ALIKE)))
    if match.has_attribute_word and claim.verb != old.verb:
        return is_typed or is_named
    if similarity < _ALIKE or claim.is_event or {old.verb, claim.verb}.isdisjoint(cues.LINKING | {"have"}):
        return False
    if is_typed:
        return has_same_matter
    # "I'm a paralegal", then "I'm a solicitor now".
    is_parallel = any(_are_parallel(before, after) and before is slot.values[0] for before, after in pairs)
    return is_parallel and claim.verb == old.verb and len(match.gained) == 1 and match.is_worded_as_change


def _has_names(pairs: _Pairs) -> bool:
    return any(before.kind is after.kind is Kind.NAME and not after.is_indefinite for before, after in pairs)


def _are_parallel(before: Phrase, after: Phrase) -> bool:
    is_remark = after.is_description and not before.is_description
    return (before.lead, before.is_indefinite) == (after.lead, after.is_indefinite) and not is_remark


def _is_news(match: Alignment, pairs: _Pairs) -> bool:
    """Match a claim about the same matter that is worded as news, however it is built."""
    slot, claim = match.slot, match.claim
    old = slot.claim
    is_dated = claim.is_event and any(phrase.is_near_day for phrase in claim.phrases)
    if claim.verb == old.verb or is_dated or not (slot.is_thing or repeats_value(match)):
        return False
    is_open = not cues.UNSETTLED.isdisjoint({old.verb, *keys_of(old.objects[:1])})
    fits = bool(pairs) or not match.gained
    if not claim.past:
        is_worded = match.is_worded_as_change or "instead_of" in claim.forms
        return is_open or (is_worded and (fits or not slot.is_thing) and not claim.passive)
    is_phrasal = bool(claim.particle) or any(phrase.lead in _PARTICLES for phrase in claim.objects)
    is_undone = not match.gained and old.verb == "be" and not any(p.is_description for p in slot.values[:1])
    return not outlasts(old) and fits and (is_open or is_phrasal or is_undone or match.has_same_verb)
