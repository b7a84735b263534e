"""These rules find a later claim that gives a slot another value, and tell whether it has room for both."""

from dataclasses import dataclass

from app.extraction.changes import cues
from app.extraction.changes.alignment import PLACING, TOWARDS, Alignment
from app.extraction.changes.claims import keys_of
from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.changes.places import may_be_place
from app.extraction.changes.retractions import is_left_behind

_BUYS = ("buy", cues.stem("acquire"))


@dataclass(frozen=True, slots=True)
class NewValue:
    match: Alignment
    before: Phrase
    after: Phrase

    @property
    def is_announced(self) -> bool:
        """Tell whether the claim's own words say that this value takes the other's place."""
        claim = self.match.claim
        is_result = bool(self.after.lead) or claim.passive or self.after.kind is not Kind.WORD
        by_verb = claim.changes and is_result and not self._leads
        is_only = len(self.match.lost) == 1 and self.before.lead == self.after.lead
        return by_verb or ("instead" in claim.forms and is_only)

    @property
    def is_joined_by_old(self) -> bool:
        """Tell whether the old value is still there: "My new dog is called Pip and Rex adores him"."""
        present = (
            claim for claim in self.match.later.claims if not (claim.past or claim.negated or claim.particle)
        )
        return self.before.is_bare_name and any(
            self.before.keys <= keys_of(claim.subject) and claim.verb != "be" for claim in present
        )

    @property
    def is_single(self) -> bool:
        """Tell whether the attribute has one value at a time, as a price has and a liking has not."""
        slot, before = self.match.slot, self.before
        old = slot.claim
        if slot.is_inverse:
            role = old.objects[0]
            is_duty = (role.lead, role.determiner) == ("on", "")  # "on call", but not "on the board"
            is_post = not role.lead and (role.is_definite or len(old.objects) > 1)
            return old.verb in cues.HOLDS_ROLE or (old.verb == "be" and (is_duty or is_post))
        objects_before = slot.values[: slot.values.index(before)]
        is_lasting = not old.progressive or old.verb in (cues.PLACED | cues.ONE_AT_A_TIME) - {"go"}
        if not is_lasting and before.kind is not Kind.CODE:
            return False  # "Is looking for", "is reading".
        if before.kind.is_amount:
            # One can have a clinic on Tuesdays and another on Fridays.
            return before.kind is not Kind.DATE or not any(phrase.is_indefinite for phrase in objects_before)
        if any(p.is_possessed for p in objects_before[:1]) or (old.verb, before.lead) == ("have", "of"):
            return True  # "keeps her passport in …", "has a rating of …"
        if old.verb in cues.LINKING or old.changes:
            return not objects_before and (self._is_position or (slot.is_thing and self._is_identity))
        if before.kind is Kind.CODE and self._shares_word:
            return bool(before.lead) or old.verb not in cues.OFFERS
        is_means = before.lead == "by" and before.kind is Kind.WORD and not before.determiner  # "by train"
        is_choice = old.verb == "prefer" and self._shares_word  # Aisle or window seats.
        if is_means or is_choice or self._is_for_same_purpose:
            return True
        if old.verb in cues.EMPLOYMENT:
            return before.lead in ("at", "for", "by", "in", "as")
        takes_one = bool(before.lead) or old.passive or old.verb in cues.ONE_OBJECT
        return (old.verb in cues.ONE_AT_A_TIME and takes_one) or (old.verb, before.lead) == ("play", "for")

    @property
    def has_same_attribute(self) -> bool:
        match, before, after = self.match, self.before, self.after
        slot, claim = match.slot, match.claim
        old = slot.claim
        if slot.is_inverse:
            return self._is_same_role
        if self._leads and not (slot.is_thing and old.verb == "be" and self._may_hold_role):
            return False  # "Omar now reports to Dana" says nothing of whom Dana reports to.
        is_held = before.lead in ("by", "to", "with") and before.kind is after.kind is Kind.NAME
        if claim.changes and claim.verb in cues.HANDS and is_held:
            return True
        if claim.changes and claim.verb in cues.MOVES and not before.kind.is_amount:
            return self._is_same_whereabouts
        if match.has_same_verb and not claim.changes:
            return self._leads or before.lead == after.lead or before.kind.is_amount or old.verb != claim.verb
        if is_handover(match) or (match.casts_role and old.verb == "be" and slot.is_thing):
            return before.kind is not Kind.WORD and not after.is_indefinite
        if not (claim.changes or claim.verb in cues.LINKING or claim.verb == "have"):
            return False
        if self._shares_predicate or (match.has_attribute_word and claim.verb != old.verb):
            return True
        if old.verb in cues.LINKING or old.changes:
            is_alike = self._is_of_one_sort or not (before.is_indefinite or before.lead in PLACING)
            return (slot.is_thing and is_alike) or (before.kind.is_amount and before.kind is after.kind)
        return slot.is_thing and claim.changes and before.kind.is_amount

    @property
    def _leads(self) -> bool:
        return self.after in self.match.claim.subject

    @property
    def _may_hold_role(self) -> bool:
        return not self.after.is_possessed and not any(p.is_indefinite for p in self.match.claim.objects[:1])

    @property
    def _shares_word(self) -> bool:
        """Tell whether both are one kind of thing: "Division Two" and "Division Three", "5 mg" and "9 mg"."""
        before, after = self.before, self.after
        if before.kind is Kind.WORD and after.kind is Kind.WORD:
            return before.head == after.head
        return bool(before.keys & after.keys)

    @property
    def _is_of_one_sort(self) -> bool:
        """Tell whether both values are alike in form, as Truro and Bath are, and online booking is not."""
        before, after = self.before, self.after
        if before.kind.is_amount or after.kind.is_amount:
            return True
        is_specific = [
            phrase.is_bare_name or phrase.is_definite or phrase.kind is Kind.CODE
            for phrase in (before, after)
        ]
        return self._shares_word or is_specific[0] == is_specific[1]

    @property
    def _shares_predicate(self) -> bool:
        slot = self.match.slot
        return self._shares_word or bool((keys_of(slot.values) - slot.required) & self.match.claim.keys)

    @property
    def _is_for_same_purpose(self) -> bool:
        """Tell whether both say what the value is for: "uses Zoom for calls", "sends invoices by post"."""
        slot, lost = self.match.slot, self.match.lost
        repeated = [phrase for phrase in slot.values if phrase not in lost]
        is_manner = self.before.lead == "by" or (self.before.lead == "in" and not slot.claim.subject)
        has_purpose = any(
            phrase.lead in ("for", "as") or (is_manner and not phrase.lead) for phrase in repeated
        )
        return has_purpose and slot.claim.verb not in cues.OFFERS

    @property
    def _is_position(self) -> bool:
        return self.before.lead in PLACING | TOWARDS and (
            self.before.kind is not Kind.WORD or self._shares_word
        )

    @property
    def _is_identity(self) -> bool:
        """Tell whether both values say which one it is. Descriptions, such as adjectives, may both hold."""
        if self.before.is_indefinite != self.after.is_indefinite:
            return False
        owner = self.match.slot.owner
        is_setting = any(
            word.stem in cues.SETTINGS and word.tag != "NNS" for phrase in owner for word in phrase.words
        )
        if is_setting or self.before.kind is not Kind.WORD or self.before.lead or self._shares_word:
            return True
        return not any(phrase.is_description or phrase.is_indefinite for phrase in (self.before, self.after))

    @property
    def _is_same_role(self) -> bool:
        match = self.match
        old, claim = match.slot.claim, match.claim
        if self._leads and not self._may_hold_role:
            return False
        if claim.verb in _BUYS:
            return old.verb == "own"
        if claim.verb == "give" and old.verb not in ("hold", "have", "keep", "own"):
            return False
        if is_handover(match) and old.verb in cues.HOLDS_ROLE | {"be", "hold", "have", "keep"}:
            return True
        is_linking = claim.changes or claim.verb in cues.LINKING
        by_noun = is_linking and (old.verb == "be" or match.has_attribute_word)
        return by_noun or (match.has_same_verb and (self._leads or claim.passive))

    @property
    def _is_same_whereabouts(self) -> bool:
        """Tell whether a move replaces the value. A person also moves to Linux, and stays in Brno."""
        slot, claim, before = self.match.slot, self.match.claim, self.before
        old = slot.claim
        if before.lead not in PLACING | TOWARDS | {"with", "from", "through"} and (
            before.lead or old.verb != "be"
        ):
            return False
        if is_left_behind(self.match, before):
            return False
        names_verb = old.verb in keys_of(claim.theme)  # "Moved the insurance" after "is insured with".
        if (
            names_verb
            or self._shares_predicate
            or (claim.verb == "transfer" and old.verb in cues.PLACED - cues.RESIDENCE)
        ):
            return True
        resides = old.verb in cues.RESIDENCE or (old.verb == "be" and self.match.has_attribute_word)
        if resides and claim.verb in cues.RESIDENCE:
            destinations = (p for p in claim.objects if p is self.after or p.lead == "in")
            is_home = any((p.lead == "into" and p.is_indefinite) or may_be_place(p) for p in destinations)
            return slot.is_thing or (is_home and may_be_place(before)) if old.changes else is_home
        if old.verb == "be" and not slot.is_thing:
            return may_be_place(before) and may_be_place(self.after) and before.lead == "in"
        is_placed = old.verb in cues.PLACED or old.changes or before.lead in ("to", "through")
        return slot.is_thing and is_placed and bool(before.lead) and self._is_of_one_sort


def new_value(match: Alignment) -> NewValue | None:
    """Return the one value that differs. A second difference means another attribute or another scope."""
    old, claim = match.slot.claim, match.claim
    if old.negated or claim.negated or len(match.gained) != 1:
        return None
    if claim.is_event and not (old.is_event or match.has_new_one or is_handover(match)):
        return None
    (after,) = match.gained
    moves_object = claim.has_agent and claim.changes and claim.verb not in cues.SUCCEEDS - cues.CHANGES
    fitting = [before for before in match.lost if have_one_type(before, after)]
    if not fitting or (moves_object and after is claim.objects[0]):  # "Transferred money to Sussex."
        return None
    fitting.sort(key=lambda p: (p.kind is not after.kind, not p.keys & after.keys, p.lead != after.lead))
    value = NewValue(match, fitting[0], after)
    return value if value.has_same_attribute else None


def leaves_scope_unsaid(match: Alignment, before: Phrase) -> bool:
    """Tell whether the earlier amount held for a named party or place that the claim does not repeat."""
    others = (p for p in match.lost if p is not before and not p.kind.is_amount)
    scopes = (p for p in others if p.lead != "at" or p.determiner or p.kind is not Kind.WORD)  # "At night."
    return before.kind.is_amount and any(phrase.lead in PLACING | {"for", "of"} for phrase in scopes)


def is_handover(match: Alignment) -> bool:
    """Tell whether the claim's verb puts a new holder in the slot's role."""
    slot = match.slot
    if slot.is_inverse:
        return match.appoints or match.claim.verb in cues.SUCCEEDS
    return match.appoints and slot.claim.verb == "be" and slot.is_thing


def have_one_type(first: Phrase, second: Phrase) -> bool:
    """Tell whether the second value could take the place of the first."""
    kinds = {first.kind, second.kind}
    if not (first.kind.is_amount or second.kind.is_amount):
        return True
    if first.kind.is_amount and second.kind.is_amount and first.nouns and second.nouns:
        counts_the_same = first.nouns <= second.nouns or second.nouns <= first.nouns
        differs_in_unit = first.kind is not Kind.NUMBER and len(first.nouns) == len(second.nouns) == 1
        return len(kinds) == 1 and (counts_the_same or differs_in_unit)
    # A unit goes without saying the second time. The first time, only a currency or the hour does.
    if second.kind is Kind.NUMBER and not second.nouns:
        return first.kind not in (Kind.WORD, Kind.NAME)
    is_bare = first.kind is Kind.NUMBER and not first.nouns
    return len(kinds) == 1 or (is_bare and second.kind in (Kind.MONEY, Kind.CLOCK, Kind.CODE))
