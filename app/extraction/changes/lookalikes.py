"""These tests tell a look-alike from a change: it has another owner or scope, or is only a remark."""

from itertools import product, starmap

from app.extraction.changes import cues
from app.extraction.changes.alignment import Alignment
from app.extraction.changes.claims import keys_of
from app.extraction.changes.phrases import PRONOUNS, Kind, Phrase
from app.extraction.changes.values import have_one_type


def is_plain_pair(match: Alignment) -> bool:
    """Chat is full of remarks that resemble each other, so a hint needs a plain statement on both sides."""
    earlier, later, slot = match.earlier, match.later, match.slot
    is_intent = slot.claim.progressive and not slot.claim.passive and len(earlier.claims) > 1
    is_loose = (earlier.rambles or later.rambles) and not (match.claim.changes or match.claim.ceased)
    is_reminiscence = match.claim.past and match.claim.verb in cues.OUTLASTING | {"be", "have"}
    return not (match.is_brief or is_intent or is_loose or is_reminiscence) and (
        len(slot.values) <= 3 or match.claim.changes
    )


def may_have_same_owner(match: Alignment) -> bool:
    """Allow a shorter name or a pronoun for the owner, but not its relative, its part or its neighbour."""
    slot, claim, earlier = match.slot, match.claim, match.earlier
    if not slot.is_thing and repeats_value(match) and _acts_on_pronoun(match):
        return True
    if not slot.is_thing and claim.drops and any(map(match.unexplained, claim.subject)):
        return False  # "My sister quit Boots."
    if any(_extends_earlier_phrase(match, phrase) for phrase in claim.phrases) or _has_other_theme(match):
        return False
    own = slot.required - earlier.speaker - earlier.company
    is_shortened = bool(own - match.missing) and not any(key[0].isdigit() for key in match.missing)
    is_same_speaker = earlier.is_about_speaker and earlier.has_author_of(match.later)
    return not match.missing or is_shortened or (is_same_speaker and repeats_value(match))


def has_other_owner(match: Alignment) -> bool:
    """Tell whether the claim puts something else in the owner's place: "the south lift", "Paulo's sister"."""
    slot, claim, earlier = match.slot, match.claim, match.earlier
    absent = slot.required - match.later.keys - match.later.context - earlier.speaker
    strange = [phrase for phrase in claim.theme if match.unexplained(phrase)]
    is_unnamed = absent == slot.required - earlier.speaker
    if absent and (strange or is_unnamed or any(key[0].isdigit() for key in absent)):
        return True
    values = keys_of(slot.values) - earlier.speaker
    is_part = any(phrase.is_possessed and not phrase.keys & values for phrase in strange)
    has_new_head = any(phrase.head not in earlier.keys and not phrase.lead for phrase in strange[:1])
    return is_part or (has_new_head and not _is_figure_of(match))


def _is_figure_of(match: Alignment) -> bool:
    """Tell whether it may only name the measure of the earlier figure: "build time" for "the build takes"."""
    extends_owner = any(phrase.keys & match.slot.required for phrase in match.claim.theme[:1])
    gives_figure = any(phrase.kind.is_amount for phrase in match.slot.values[:1])
    return extends_owner and gives_figure and match.slot.claim.verb != "be"


def has_other_type(match: Alignment) -> bool:
    """Tell whether the new phrases cannot stand for the old ones, as a date cannot stand for a room."""
    is_typed = not match.later.announces_change or any(p.kind is not Kind.WORD for p in match.gained)
    return (
        is_typed and bool(match.gained) and not any(starmap(have_one_type, product(match.lost, match.gained)))
    )


def is_other_tie(match: Alignment) -> bool:
    """Tell whether a parting or a denial has an object that the earlier claim lacks."""
    return any(phrase in match.gained and phrase.kind is not Kind.NAME for phrase in match.claim.objects[:1])


def has_other_scope(match: Alignment) -> bool:
    """Tell whether the claim has a qualifier of its own: "in staging" against "in production"."""
    slot, claim = match.slot, match.claim
    if any(phrase in claim.fronted for phrase in match.gained):
        return True
    # The first phrase that differs is the value, unless the claim gives none.
    lost, new = (phrases if claim.drops else phrases[1:] for phrases in (match.lost, match.gained))
    old = [phrase for phrase in (*slot.owner, *lost) if phrase.keys - claim.keys]
    new = [*new, *(phrase for phrase in match.gained[:1] if phrase in claim.subject)]
    return any(first.lead and first.lead == second.lead for first in old for second in new)


def _has_other_theme(match: Alignment) -> bool:
    """Tell whether the claim is about something that the earlier one does not mention."""
    slot, claim = match.slot, match.claim
    # The subject may be the new holder of a role: "Tom looks after the account now."
    names_role = slot.is_thing and bool(slot.required & keys_of(claim.objects))
    for phrase in claim.theme[:2]:
        is_holder = names_role and phrase.kind is Kind.NAME
        is_doer = phrase in claim.subject and (claim.has_agent or is_holder)
        if not (phrase.lead or is_doer or phrase.keys & keys_of(slot.values)) and match.unexplained(phrase):
            return True
    return False


def is_remark(match: Alignment) -> bool:
    """Tell whether the earlier claim only describes or feels something, so that no event replaces it."""
    old = match.slot.claim
    is_status = not cues.UNSETTLED.isdisjoint(keys_of(old.objects[:1]))
    is_description = any(phrase.is_description for phrase in match.slot.values[:1]) and not is_status
    return is_description or (
        old.verb != "be" and match.claim.is_event and bool(match.missing) and not match.slot.is_thing
    )


def names_neighbour(match: Alignment) -> bool:
    """Tell whether it names a thing next to an earlier one: "my sister", "the cello case", "unit 6"."""
    known = match.earlier.keys - match.earlier.speaker
    phrases = (*match.claim.inherited, *match.claim.phrases)
    return any(match.unexplained(p) and (p.keys & known or p.is_possessed) for p in phrases)


def repeats_value(match: Alignment) -> bool:
    """Tell whether the later statement has any word of the slot's values, other than a unit."""
    things = [
        p
        for p in match.slot.values
        if p.lead != "per" and p.kind in (Kind.NUMBER, Kind.CODE, Kind.NAME, Kind.WORD)
    ]
    return bool((keys_of(things) - match.slot.required - match.earlier.speaker) & match.later.keys)


def _acts_on_pronoun(match: Alignment) -> bool:
    """Match "Dr Okoro upped her metformin". A wife who comes off her diet acts on herself."""
    claim = match.claim
    is_own_act = claim.drops and claim.verb != "take"
    return claim.has_agent and not is_own_act and claim.objects[0].words[0].lower in PRONOUNS


def _extends_earlier_phrase(match: Alignment, phrase: Phrase) -> bool:
    """Match "the birthday dinner" after "the birthday", and "the van's clutch" after "a van"."""
    earlier = match.earlier
    overlap = (phrase.keys & match.slot.required) - earlier.speaker or phrase.owners & earlier.keys
    return bool(overlap and match.unexplained(phrase))
