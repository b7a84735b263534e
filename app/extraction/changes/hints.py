"""These rules are looser than a slot's, so they can link two statements and never end one."""

from app.extraction.changes import cues
from app.extraction.changes.alignment import PLACING, TOWARDS, Alignment
from app.extraction.changes.claims import keys_of
from app.extraction.changes.phrases import PRONOUNS, Kind, Phrase
from app.extraction.changes.places import may_be_place
from app.extraction.changes.retractions import outlasts, parts_with
from app.extraction.changes.utterances import Utterance
from app.extraction.changes.values import have_one_type

# Cosines on the default embedder's scale. The less the wording says, the higher one is needed.
RELATED = 0.35  # Below this, two statements are not compared at all.
_ALIKE = 0.5
_CLOSE = 0.62

_PARTICLES = TOWARDS | {"off", "out", "up", "in", "as"}

type _Pairs = list[tuple[Phrase, Phrase]]


def reports_change(match: Alignment, similarity: float) -> bool:
    """Match a claim that reports some change to the same owner, in words that no slot rule fits."""
    claim = match.claim
    is_brief = not cues.BRIEFLY.isdisjoint(match.later.forms - match.earlier.forms)
    if similarity < RELATED or is_brief or _has_other_scope(match) or not _may_have_same_owner(match):
        return False
    if match.slot.is_inverse:
        has_successor = any(phrase.kind is Kind.NAME for phrase in match.gained)
        return (
            has_successor and claim.verb in cues.SUCCEEDS and not any(p.is_indefinite for p in claim.objects)
        )
    if claim.drops or claim.negated:
        return _may_retract(match, similarity)
    pairs = [
        (before, after) for before in match.lost for after in match.gained if have_one_type(before, after)
    ]
    if claim.verb == match.slot.claim.verb != "be":
        return _may_displace_object(match, pairs)
    return _may_give_value(match, pairs, similarity) or (similarity >= _CLOSE and _is_news(match, pairs))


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


def _figures(utterance: Utterance) -> list[Phrase]:
    """Return the amounts of states and running totals. Those of single events do not replace each other."""
    counting = (
        c for c in utterance.claims if c.perfect or not c.is_event or not c.forms.isdisjoint(cues.TOTALS)
    )
    return [p for claim in counting for p in claim.objects if p.kind.is_amount and not p.is_near_day]


def _may_have_same_owner(match: Alignment) -> bool:
    """Allow a shorter name or a pronoun for the owner, but not its relative, its part or its neighbour."""
    slot, claim, earlier = match.slot, match.claim, match.earlier
    is_doer = claim.has_agent or (claim.verb in cues.SUCCEEDS and not claim.passive)
    if is_doer and not slot.is_thing and _repeats_value(match) and _acts_on_pronoun(match):
        return True  # "Dr Okoro upped her metformin."
    own = slot.required - earlier.speaker
    for phrase in claim.phrases:
        is_extension = phrase.keys & own or (
            phrase.is_possessed and phrase.keys & earlier.keys - earlier.speaker
        )
        if (
            is_extension
            and match.unexplained(phrase)
            and not (phrase.keys & keys_of(slot.values) - own and not phrase.is_possessed)
        ):
            return False
    heads = [
        phrase for phrase in claim.theme[:2] if not phrase.lead and not (is_doer and phrase in claim.subject)
    ]
    is_other = any(match.unexplained(phrase) and not phrase.keys & keys_of(slot.values) for phrase in heads)
    if is_other and not (
        slot.is_thing
        and own & keys_of(claim.objects)
        and claim.subject[:1]
        and claim.subject[0].kind is Kind.NAME
    ):
        return False
    is_shortened = bool(own - match.missing) and not any(key[0].isdigit() for key in match.missing)
    is_same_speaker = (
        earlier.is_about_speaker and earlier.has_author_of(match.later) and _repeats_value(match)
    )
    return not match.missing or is_shortened or is_same_speaker


def _acts_on_pronoun(match: Alignment) -> bool:
    """Tell whether someone else acts on "her" or "his dose". A wife who leaves her diet acts on herself."""
    claim = match.claim
    is_own_act = claim.drops and claim.verb != "take"
    return not is_own_act and claim.objects[0].words[0].lower in PRONOUNS if claim.objects else False


def _has_other_scope(match: Alignment) -> bool:
    """Tell whether the claim has a qualifier of its own: "in staging" against "in production"."""
    slot, claim = match.slot, match.claim
    if any(phrase in claim.fronted for phrase in match.gained):
        return True
    old = [phrase for phrase in (*slot.owner, *match.lost[1:]) if phrase.keys - claim.keys]
    new = [p for p in match.gained if p not in claim.objects or p is not match.gained[0] or claim.drops]
    return any(first.lead and first.lead == second.lead for first in old for second in new)


def _repeats_value(match: Alignment) -> bool:
    return bool((keys_of(match.slot.values) - match.slot.required) & match.later.keys)


def _may_retract(match: Alignment, similarity: float) -> bool:
    old, claim = match.slot.claim, match.claim
    if claim.drops and not parts_with(claim, old):
        return claim.passive and old.verb == "be" and not match.gained
    if claim.negated and (claim.past or any(phrase.is_near_day for phrase in claim.objects)):
        return False
    if claim.negated and not (match.has_same_verb and (claim.ceased or match.later.gives_cause)):
        return False
    if claim.passive and old.verb == "be" and not any(phrase.lead for phrase in match.gained):
        return similarity >= _ALIKE
    is_other_tie = any(phrase in match.gained for phrase in claim.objects[:1])
    is_narrower = any(phrase.kind.is_amount for phrase in match.gained)
    names_it = _repeats_value(match) or bool(match.slot.nouns & keys_of(claim.objects))
    return names_it and not is_other_tie and not is_narrower


def _may_displace_object(match: Alignment, pairs: _Pairs) -> bool:
    """Match a verb that can take several objects, where the wording suggests that it has only the new one."""
    slot, later = match.slot, match.later
    if match.claim.is_event or any(
        phrase.is_indefinite and phrase not in match.lost for phrase in slot.values
    ):
        return False
    if slot.claim.negated:
        return later.announces_change and _repeats_value(match)
    if match.claim.changes or any(
        before.is_possessed and before.keys & after.keys for before, after in pairs
    ):
        return True
    is_manner = any(
        before.lead == after.lead and before.lead in PLACING | {"from", "by"} for before, after in pairs
    )
    return (later.announces_change or later.gives_cause) and (is_manner or slot.claim.verb == "prefer")


def _may_give_value(match: Alignment, pairs: _Pairs, similarity: float) -> bool:
    slot, claim = match.slot, match.claim
    old = slot.claim
    if not pairs or old.negated or outlasts(old):
        return False
    is_typed = any(before.kind is after.kind not in (Kind.NAME, Kind.WORD) for before, after in pairs)
    if claim.changes and claim.verb in cues.RESIDENCE and not (slot.is_thing or is_typed):
        is_home = any(may_be_place(after) for _, after in pairs)
        return old.verb not in cues.RESIDENCE and is_home == (old.verb in ("rent", "be", "stay"))
    if claim.changes:
        return is_typed or slot.is_thing or _repeats_value(match) or similarity >= _ALIKE
    if match.has_attribute_word and claim.verb != old.verb:
        return is_typed or any(
            before.kind is after.kind is Kind.NAME and not after.is_indefinite for before, after in pairs
        )
    if similarity < _ALIKE or claim.is_event:
        return is_typed and "new" in claim.forms
    if is_typed:
        return not {old.verb, claim.verb}.isdisjoint(cues.LINKING | {"have"})
    is_alike = any(
        (before.lead, before.is_indefinite) == (after.lead, after.is_indefinite) for before, after in pairs
    )
    return (
        is_alike
        and claim.verb == old.verb
        and match.lost[:1] == list(slot.values[:1])
        and match.later.announces_change
        and len(match.gained) == 1
    )


def _is_news(match: Alignment, pairs: _Pairs) -> bool:
    """Match a claim about the same matter that is worded as news, however it is built."""
    slot, claim, later = match.slot, match.claim, match.later
    old = slot.claim
    if claim.verb == old.verb or (claim.is_event and any(phrase.is_near_day for phrase in claim.phrases)):
        return False
    if not (slot.is_thing or _repeats_value(match)) or (outlasts(old) and claim.past):
        return False
    is_open = not cues.UNSETTLED.isdisjoint({old.verb, *keys_of(old.objects[:1])})
    fits = bool(pairs) or not match.gained or not slot.is_thing
    if claim.changes or claim.is_event:
        is_phrasal = bool(claim.particle) or any(phrase.lead in _PARTICLES for phrase in claim.objects)
        return fits and (
            is_open
            or ((is_phrasal or old.verb == "be") and bool(pairs or not match.gained))
            or match.has_same_verb
        )
    return is_open or (
        fits
        and (later.announces_change or later.gives_cause or "instead_of" in claim.forms)
        and not claim.passive
    )
