"""These rules find a later claim that says in so many words that an earlier value is over."""

from app.extraction.changes import cues
from app.extraction.changes.alignment import PLACING, TOWARDS, Alignment
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.changes.slots import is_former
from app.extraction.names.places import is_known_place

_PARTICLES = ("in", "out", "on", "off", "up", "down")
_BRIEF_ENDS = ("close", "finish", "pass", cues.stem("complete"))
_LEAVES = ("left", cues.stem("leave"))


def retracts(match: Alignment) -> bool:
    """Tell whether any rule fits a claim that has the slot's whole owner."""
    return any(rule(match) for rule in (denies, drops_value, names_former_value, flips_status))


def denies(match: Alignment) -> bool:
    """Match the same words with the opposite sign: "no longer takes warfarin" after "takes warfarin 3mg"."""
    old, claim = match.slot.claim, match.claim
    if match.slot.is_inverse or match.gained or claim.past or claim.negated == old.negated:
        return False
    if old.negated:  # "I drink coffee" leaves "I don't drink coffee after six" standing.
        return match.has_same_verb and keys_of(match.slot.values) <= match.later.keys
    is_bare = all(phrase.kind is Kind.DATE for phrase in claim.objects)
    is_total = claim.ceased and is_bare and old.verb != "be"  # "I no longer drive."
    return match.has_same_verb and (is_total or not match.slot.values or match.mentions_value(claim.objects))


def drops_value(match: Alignment) -> bool:
    """Match a verb of parting whose object is the value: "sold the Civic" after "drives a Civic"."""
    slot, claim = match.slot, match.claim
    old = slot.claim
    if slot.is_inverse or old.negated or not parts_with(claim, old):
        return False
    if match.gained and (claim.passive or not all(map(_is_successor, match.gained))):
        return False
    named = [phrase for phrase in claim.phrases if phrase.kind is not Kind.DATE]
    names_any = any(
        value.keys <= keys_of(claim.objects[:1]) for value in slot.values if value.keys and not slot.is_thing
    )
    return names_any or match.mentions_value(named) or _is_abolished(match)


def disowns_value(match: Alignment) -> bool:
    """Match "got rid of the Golf" after "my car is a Golf", where the attribute goes unsaid."""
    slot, claim = match.slot, match.claim
    names_possessor = bool(slot.required - slot.nouns) and match.missing <= slot.nouns
    is_given = slot.claim.verb == "be" or all(value.kind is Kind.CODE for value in slot.values)
    is_plain = is_given and len(slot.values) == 1 and match.mentions_value(claim.phrases)
    has_sequel = claim.verb not in _LEAVES or len(match.later.claims) > 1
    return names_possessor and slot.owner[0].is_possessed and is_plain and has_sequel and drops_value(match)


def names_former_value(match: Alignment) -> bool:
    """Match "Porto instead of Lisbon", "from Net 30 to Net 45" and "Yuki replaced Felix"."""
    old, claim = match.slot.claim, match.claim
    former = [phrase for phrase in claim.objects if is_former(phrase, claim)]
    if claim.verb == "return" or "back" in claim.forms:  # "Is back from leave."
        former += (phrase for phrase in claim.objects if phrase.lead == "from" and old.verb == "be")
    if claim.verb in cues.SUCCEEDS | cues.EXCHANGES and not claim.negated:
        hands_over = claim.passive or any(phrase.lead in TOWARDS for phrase in claim.objects)
        if hands_over:
            has_recipient = any(phrase.kind is not Kind.WORD for phrase in match.gained)
            former += claim.subject if has_recipient or claim.passive else ()
        elif claim.verb in cues.EXCHANGES:
            former += claim.objects[:1]
    corrects = not match.later.forms.isdisjoint(cues.CORRECTS)
    is_one_off = claim.is_event and claim.verb not in cues.SUCCEEDS | {"return"} and not corrects
    is_neutral = claim.changes or claim.past or claim.verb in cues.LINKING | cues.SUCCEEDS
    has_other_verb = not (is_neutral or match.has_same_verb or old.verb in keys_of(former))
    if old.negated or is_one_off or has_other_verb or (outlasts(old) and not match.has_same_verb):
        return False
    named = [p for p in former if not (match.unexplained(p) or is_left_behind(match, p))]
    names_verb = old.verb in keys_of(named)  # "Emailed instead of faxed."
    return (names_verb or match.mentions_value(named)) and len(match.gained) <= max(1, len(match.lost))


def is_left_behind(match: Alignment, value: Phrase) -> bool:
    """Tell whether the value is a town that someone has left. That ends only their being there."""
    old, claim = match.slot.claim, match.claim
    is_whereabouts = old.verb in cues.PLACED | {"rent"} and any(p.lead in PLACING for p in old.objects)
    is_departure = claim.verb in cues.RESIDENCE | {*_LEAVES} and not claim.passive
    is_town = is_known_place(" ".join(word.text for word in value.words))
    return is_departure and is_town and not (is_whereabouts or old.changes or match.slot.nouns & claim.keys)


def flips_status(match: Alignment) -> bool:
    """Match a status that excludes the earlier one: "was paid" after "is unpaid"."""
    slot, claim = match.slot, match.claim
    if slot.is_inverse or slot.claim.negated or claim.negated:
        return False
    return any(
        _are_opposite(before, after) and _is_about_owner(match, before, after)
        for before in _statuses(slot.claim)
        for after in _statuses(claim)
    )


def parts_with(claim: Claim, old: Claim) -> bool:
    """Tell whether the claim's verb can end the kind of tie that the earlier claim states."""
    if claim.verb == old.verb != "take":
        return False  # "Sold candles" does not end "sells candles".
    if claim.verb in _LEAVES:  # People leave a town for a day, and a car at the garage.
        return claim.drops and old.verb in cues.EMPLOYMENT | {"play", "be"}
    if claim.verb in _BRIEF_ENDS and claim.objects and not claim.passive:
        # To close an account or to pass probation ends it. To close Gmail does not.
        is_phase = old.verb == "be" and any(phrase.lead == "on" for phrase in old.objects[:1])
        return claim.drops and (is_phase or not cues.TIES.isdisjoint(claim.keys))
    if claim.verb == "lose":  # One loses a licence for good, and a phone for a while.
        return claim.drops and old.verb in ("be", "hold") and any(p.is_possessed for p in claim.objects)
    if claim.verb == "drop" and any(phrase.is_possessed for phrase in claim.objects):
        return False  # "I dropped my phone."
    return claim.drops and (claim.verb == "go_off" or not outlasts(old))


def _is_abolished(match: Alignment) -> bool:
    """Tell whether the owner itself is gone, as a scrapped fee is. A class cancelled today is not."""
    nouns, claim = match.slot.nouns, match.claim
    is_once = claim.verb == "cancel" and any(phrase.is_near_day for phrase in claim.phrases)
    is_object = bool(nouns) and nouns <= keys_of(claim.subject if claim.passive else claim.objects)
    return claim.verb in cues.ABOLISHES and is_object and not is_once


def _is_successor(phrase: Phrase) -> bool:
    return phrase.lead in cues.SUCCESSOR or (
        phrase.lead == "for" and phrase.words[0].text[0].isupper() and phrase.kind is not Kind.DATE
    )


def outlasts(claim: Claim) -> bool:
    """Tell whether the claim stays true of a thing that its subject has parted with, as a liking does."""
    return not cues.OUTLASTING.isdisjoint({claim.verb, *keys_of(claim.objects)})


def _statuses(claim: Claim) -> set[str]:
    """Return the words that may give the claim's status: its verb, or its first complement."""
    is_linking = claim.verb in cues.LINKING or claim.verb == "mark" or claim.changes
    first = claim.objects[:1] if is_linking else ()
    leads = {phrase.lead for phrase in first if phrase.lead in _PARTICLES}
    return {claim.verb, claim.particle, *leads, *keys_of([p for p in first if p.kind is Kind.WORD])} - {""}


def _are_opposite(first: str, second: str) -> bool:
    if first == f"un{second}" or second == f"un{first}":
        return True
    return any(
        {first, second} & one and {first, second} & other and first != second for one, other in cues.OPPOSITES
    )


def _is_about_owner(match: Alignment, before: str, after: str) -> bool:
    """Tell whether both statuses are those of the whole owner, and not of a part, a place or a day."""
    old, claim = match.slot.claim, match.claim
    for phrase in match.gained:
        is_doer = phrase.lead == "by" or (phrase in claim.subject and bool(claim.objects))
        is_scope = phrase.kind is not Kind.WORD or phrase.lead in PLACING | {"for", ""}
        is_sum = (phrase.kind, phrase.lead) == (Kind.MONEY, "for") or "full" in phrase.keys
        if is_scope and not (is_doer or is_sum or after in phrase.keys):
            return False
    if before in _PARTICLES and after in _PARTICLES:
        return keys_of(match.slot.values[:1]) <= claim.keys  # "out of service", then "in service"
    has_object = before == old.verb and bool(old.objects) and not (old.passive or old.verb == "await")
    is_scoped = any(phrase.is_recurring and phrase not in claim.objects for phrase in old.objects)
    return not is_scoped and (not has_object or match.mentions_value(claim.objects))
