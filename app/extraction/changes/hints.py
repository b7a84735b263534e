"""These rules are looser than a slot's, so they can link two statements and never end one.

A wrong link costs little. So alike statements are linked unless they are a known kind of look-alike.
"""

from collections.abc import Iterator
from itertools import product

from app.extraction.changes import cues
from app.extraction.changes.alignment import Alignment
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.phrases import PRONOUNS, Kind, Phrase
from app.extraction.changes.places import may_be_place
from app.extraction.changes.retractions import outlasts
from app.extraction.changes.slots import is_former
from app.extraction.changes.utterances import Utterance
from app.extraction.changes.values import have_one_type

# Cosines on the default embedder's scale. The less the wording says, the higher one is needed.
RELATED = 0.35  # Below this, two statements are not compared at all.
_ALIKE = 0.5
_CLOSE = 0.65
_NEAR = 0.75


def may_follow(match: Alignment, similarity: float) -> bool:
    """Match a claim that may report a change in the slot's matter, in words that no slot rule fits."""
    slot, claim, old = match.slot, match.claim, match.slot.claim
    if similarity < RELATED or match.is_brief or match.earlier.is_reported:
        return False
    if similarity >= _ALIKE and _names_former_value(match):
        return True
    if _is_small_talk(match, similarity) or _has_other_owner(match):
        return False
    if claim.negated or claim.drops:
        return _may_retract(match) and similarity >= _ALIKE
    pairs = [pair for pair in product(match.lost, match.gained) if have_one_type(*pair)]
    if _is_one_more(match) or (not pairs and similarity < _NEAR and _has_other_type(match)):
        return False
    if claim.changes and claim.verb in cues.RESIDENCE and not (slot.is_thing or match.restated):
        is_home = old.verb in cues.RESIDENCE | {"rent", "be", "stay"}
        return not claim.has_agent and is_home == any(may_be_place(after) for _, after in pairs)
    if match.is_worded_as_change and (similarity >= _NEAR or len(match.restated) > 2):
        return True
    has_same_attribute = (
        match.has_same_verb or match.has_attribute_word or (old.verb == "be" and claim.passive)
    )
    has_same_matter = has_same_attribute or slot.is_thing or bool(match.restated)
    if claim.changes:
        fits = bool(pairs) or not (match.gained or match.missing)
        return has_same_matter or (fits and similarity >= _ALIKE and not outlasts(old))
    has_value = any(before.kind is after.kind is not Kind.WORD for before, after in pairs)
    is_sure = match.has_new_one if claim.is_event else has_value or match.is_worded_as_change
    needed = (_ALIKE if is_sure else _CLOSE) if has_same_matter else _NEAR
    is_plain = len(match.gained) <= 2 and (is_sure or (len(match.lost) <= 2 and not match.earlier.context))
    return similarity >= needed and is_plain and (has_same_matter or not claim.is_event)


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


def _figures(utterance: Utterance) -> Iterator[Phrase]:
    """Yield the amounts and weekdays of states and running totals. Those of single events all hold."""
    for claim in utterance.claims:
        if claim.perfect or not claim.is_event or not claim.forms.isdisjoint(cues.TOTALS):
            amounts = (phrase for phrase in claim.objects if phrase.kind.is_amount)
            yield from (phrase for phrase in amounts if phrase.kind is not Kind.DATE or phrase.is_weekday)


def _names_former_value(match: Alignment) -> bool:
    """Match "apixaban is 5mg not 2.5", however the earlier statement gave that value."""
    former = keys_of([phrase for phrase in match.claim.objects if is_former(phrase, match.claim)])
    said = former | keys_of(match.claim.subject)
    return bool(former) and said <= match.earlier.keys and not match.claim.changes


def _may_retract(match: Alignment) -> bool:
    """Match a lasting denial or a parting that names the earlier value, or the thing that had it."""
    slot, claim, later = match.slot, match.claim, match.later
    if claim.negated and (claim.past or not (later.announces_change or later.gives_cause or claim.ceased)):
        return False
    if match.restated - {slot.claim.verb}:
        return not (claim.drops and outlasts(slot.claim))
    return (
        claim.passive
        or bool(slot.nouns & keys_of(claim.objects))
        or (not match.gained and match.has_same_verb)
    )


def _is_one_more(match: Alignment) -> bool:
    """Tell whether the claim repeats a verb that takes many objects at once, as "likes" and "sells" do."""
    claim, old = match.claim, match.slot.claim
    if claim.verb != old.verb or claim.changes or match.slot.is_inverse:
        return False
    if claim.is_event or any(cues.stem(form) in cues.STARTS for form in claim.forms):
        return True
    is_one = any(p.kind.is_amount for p in match.lost[:1]) or any(p.is_possessed for p in match.slot.values)
    is_many = outlasts(old) or old.verb in cues.OFFERS
    is_narrower = len(match.gained) > len(match.lost) and old.verb != "be"
    return (is_many or is_narrower) and not (is_one or match.later.gives_cause)


def _has_other_type(match: Alignment) -> bool:
    """Tell whether it has a value, though none of the old one's type: a date where there was a room."""
    values = [p for p in match.gained if p not in match.claim.subject and not p.is_near_day]
    return bool(match.lost and values) and not match.restated & match.claim.keys


def _is_small_talk(match: Alignment, similarity: float) -> bool:
    """Chat is full of remarks that resemble each other, so a link needs a plain statement on both sides."""
    earlier, later, slot, claim = match.earlier, match.later, match.slot, match.claim
    if earlier.is_chat and _is_loose(match, similarity):
        return True
    if claim.changes or claim.ceased:
        return earlier.is_remark and not (match.restated or slot.nouns & claim.keys)
    is_reminiscence = claim.past and claim.verb in cues.OUTLASTING | {"be", "have"}
    if is_reminiscence or len(earlier.claims) > 1 or later.rambles or earlier.rambles or len(slot.values) > 3:
        return True
    if not earlier.is_chat:
        return False
    if earlier.is_remark or (later.is_remark and not match.is_worded_as_change):
        return True
    differing = (p for p in (*match.lost, *match.gained) if not p.is_near_day and p.lead != ",")
    if any(phrase.kind is not Kind.WORD for phrase in differing):
        return False
    is_parallel = len(later.claims) == 1 and len(match.gained) <= len(match.lost) <= 1 and not match.missing
    is_news = match.is_worded_as_change or later.gives_cause
    if claim.past and earlier.is_short and later.is_short and similarity >= _CLOSE:
        return False
    return not ((is_parallel and (is_news or not slot.claim.progressive)) or (is_news and not claim.is_event))


def _is_loose(match: Alignment, similarity: float) -> bool:
    """Tell whether two turns give no name or figure to compare, and are not plainly about one matter."""
    earlier, later = match.earlier, match.later
    if later.is_pleasantry and not later.announces_change:
        return True
    if earlier.is_particular or (match.has_same_verb and not match.claim.forms.isdisjoint(cues.NOW)):
        return False
    old = match.slot.claim
    is_personal = _is_by_speaker(old) or any(phrase.is_definite for phrase in old.subject)
    if similarity < _CLOSE or earlier.is_pleasantry or not is_personal:
        return True
    if match.slot.nouns & later.keys:
        return False
    # The speaker's name is part of both texts, so short turns are alike whatever they say.
    if later.announces_change or (later.gives_cause and not match.claim.past):
        return not (match.has_same_verb or match.restated or old.verb == "be")
    if match.has_same_verb:
        return not match.gained
    is_habit = _is_by_speaker(old) and _is_by_speaker(match.claim) and not outlasts(old)
    return not (is_habit and match.restated and later.is_short)


def _is_by_speaker(claim: Claim) -> bool:
    said = [word.lower for phrase in claim.subject for word in phrase.words]
    return not said or "i" in said or "we" in said


def _has_other_owner(match: Alignment) -> bool:
    """Tell whether the claim is about the owner's neighbour, its relative or a stranger."""
    slot, claim, earlier, later = match.slot, match.claim, match.earlier, match.later
    own = slot.required - earlier.speaker - earlier.company
    absent = {key for key in own if not later.mentions(key)}
    strange = [phrase for phrase in (*claim.inherited, *claim.phrases) if match.unexplained(phrase)]
    if any(key[0].isdigit() for key in absent) or (absent and any(p.keys & own for p in strange)):
        return True  # "The south lift" after "the north lift".
    doers = [phrase for phrase in claim.theme[:1] if phrase in strange]
    if absent:
        is_same_speaker = earlier.is_about_speaker and later.is_about_speaker and slot.claim.verb == "be"
        acts_on_pronoun = claim.has_agent and claim.changes and claim.objects[0].words[0].lower in PRONOUNS
        named = match.restated & keys_of(claim.objects) if doers or slot.is_inverse else match.restated
        is_named_by_value = (bool(named) or is_same_speaker) and (acts_on_pronoun or not doers)
        return (absent == own and not is_named_by_value) or (bool(doers) and not claim.has_agent)
    is_relative = any(p.is_possessed and not p.keys & match.restated for p in doers)
    if match.restated:
        return is_relative and (claim.drops or claim.negated)
    return is_relative or (bool(doers) and not own)
