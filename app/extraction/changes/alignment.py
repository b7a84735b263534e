"""An alignment holds a slot of an earlier statement against a claim of a later, and finds what differs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from app.extraction.changes import cues
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.phrases import Kind, Phrase
from app.extraction.changes.slots import Slot, is_derived, is_former, nouns_before_id
from app.extraction.changes.utterances import Utterance
from app.text.listings import words

PLACING = words("in at on")
TOWARDS = words("to into onto up_to down_to")
# A phrase that one of these leads tells why or when a change was made.
_CAUSES = words("after following because because_of due_to since as_of effective despite")
# After the value, so do these.
_AFTERTHOUGHTS = _CAUSES | words("under per , ( with by")
_THINGS = (Kind.NUMBER, Kind.CODE, Kind.NAME, Kind.WORD)
_HOURS = (Kind.CLOCK, Kind.NUMBER)
_BOUNDS = words("outside without before above below except")


@dataclass(frozen=True)
class Alignment:
    """`same_names` holds the keys of each entity that both statements are known to touch."""

    slot: Slot
    claim: Claim
    earlier: Utterance
    later: Utterance
    same_names: Sequence[frozenset[str]] = ()

    @cached_property
    def missing(self) -> frozenset[str]:
        """Return the owner's keys that the claim lacks.

        A key counts only in a phrase that adds no word of its own: "Paulo's sister" is not Paulo.
        """
        phrases = (*self.claim.inherited, *self.claim.phrases)
        found = keys_of([phrase for phrase in phrases if not self.unexplained(phrase)]) | self.later.context
        if self.slot.nouns and self.earlier.has_author_of(self.later):
            found |= self.earlier.speaker  # "My rent" may recur as "the rent".
        if self.slot.nouns and self.slot.nouns <= found and not self.later.rambles:
            found |= self._named_before  # "Okapi has moved banks; the account is now …"
        found = found.union(*(name for name in self.same_names if name & found))
        lacking = self.slot.required - found
        if lacking == self.slot.required:
            return lacking
        # "Acme's price" may recur as "Acme charges".
        verb = self.claim.verb
        kin = (family for family in cues.FAMILIES if verb in family)
        return frozenset(key for key in lacking.difference(*kin) if not is_derived(key, verb))

    @property
    def _named_before(self) -> frozenset[str]:
        earlier = takewhile(lambda claim: claim is not self.claim, self.later.claims)
        return keys_of(
            [phrase for claim in earlier for phrase in claim.subject if not self.unexplained(phrase)]
        )

    def unexplained(self, phrase: Phrase) -> frozenset[str]:
        """Return the phrase's keys that the earlier claim does not account for."""
        known = self.earlier.context.union(self.earlier.company, nouns_before_id(phrase), *self.same_names)
        if self.claim.drops:
            known |= cues.TIES
        own = self.slot.required
        is_of_owner = self.slot.is_thing and (phrase in self.claim.subject or phrase.keys & own)
        if is_of_owner or any(map(self.slot.names_attribute, phrase.keys)):
            known |= cues.ASPECTS
        return frozenset(key for key in phrase.keys - known if not self.slot.explains(key))

    @cached_property
    def gained(self) -> list[Phrase]:
        """Return the claim's phrases that say something new, other than who made the change, when and why."""
        claim = self.claim
        current = (phrase for phrase in claim.phrases if not is_former(phrase, claim))
        new = [phrase for phrase in current if self.unexplained(phrase) or self._is_turned(phrase)]
        names_successor = any(
            phrase.kind is not Kind.WORD and not phrase.is_near_day and phrase in new
            for phrase in claim.objects
        )
        if (names_successor and (claim.verb in cues.SUCCEEDS or self.casts_role)) or (
            claim.has_agent and not (self.casts_role and claim.verb in cues.SUCCEEDS)
        ):
            new = [phrase for phrase in new if phrase not in claim.subject]
        return [phrase for phrase in new if not self._is_aside(phrase, new)]

    @cached_property
    def lost(self) -> list[Phrase]:
        """Return the slot's values that the claim does not repeat, other than as former ones."""
        repeated = [p for p in self.claim.phrases if not is_former(p, self.claim) and p.lead != ","]
        kept = keys_of(repeated) | {self.claim.verb}
        return [phrase for phrase in self.slot.values if phrase.keys - kept]

    @cached_property
    def restated(self) -> frozenset[str]:
        """Return the slot's verb and the keys of its values, as far as the later statement has them too."""
        things = [p for p in self.slot.values if p.lead != "per" and p.kind in _THINGS]
        keys = (keys_of(things) | {self.slot.claim.verb}) - self.slot.required - self.earlier.speaker
        return frozenset(filter(self.later.mentions, keys))

    @property
    def has_new_one(self) -> bool:
        """Tell whether the claim calls the attribute new: "her new number is …", "I have a new manager"."""
        named = self.slot.nouns or self.slot.kin
        attribute = named or keys_of(self.slot.values) - keys_of(self.lost)
        new = (phrase for phrase in self.claim.phrases if phrase.is_new and phrase.keys & attribute)
        is_one_more = self.claim.verb == "be" and not self.claim.subject  # "There is a new printer."
        return not is_one_more and any(named or phrase.is_definite for phrase in new)

    @property
    def has_other_scope(self) -> bool:
        """Tell whether the claim has a qualifier of its own: "in staging" against "in production"."""
        claim = self.claim
        if any(phrase in claim.fronted and not phrase.is_new for phrase in self.gained):
            return True
        # The first phrase that differs is the value, unless the claim gives none.
        lost, new = (phrases if claim.drops else phrases[1:] for phrases in (self.lost, self.gained))
        old = [phrase for phrase in (*self.slot.owner, *lost) if phrase.keys - claim.keys]
        new = [*new, *(phrase for phrase in self.gained[:1] if phrase in claim.subject)]
        return any(a.lead == b.lead != "" for a in old for b in new if b.kind not in _HOURS)

    @property
    def is_brief(self) -> bool:
        """Tell whether the later statement makes an exception. "Until" does not, if it moves a date."""
        cues_added = (self.later.forms - self.earlier.forms) & cues.BRIEFLY
        moves_date = any(phrase.kind in (Kind.DATE, Kind.CLOCK) for phrase in self.lost)
        return bool(cues_added - {"until", "till"} if moves_date else cues_added)

    @property
    def is_worded_as_change(self) -> bool:
        by_claim = self.claim.changes or not self.claim.forms.isdisjoint(cues.NOW - cues.CORRECTS)
        is_dated = any(phrase.kind is Kind.DATE and phrase.lead == "from" for phrase in self.claim.phrases)
        is_from_a_day = is_dated and not any(phrase.kind is Kind.DATE for phrase in self.slot.values)
        resumed = (p for p in self.gained if p.lead in ("on", "to") and p.kind is not Kind.DATE)
        is_back = "back" in self.claim.forms and any(resumed)
        return by_claim or is_back or is_from_a_day or self.has_new_one or self.later.announces_change

    @property
    def casts_role(self) -> bool:
        """Tell whether the claim gives something as the slot's role: "uses Deloitte as its auditor"."""
        roles = (phrase for phrase in self.claim.objects if phrase.lead == "as" and not phrase.is_indefinite)
        return self.claim.verb not in cues.DESCRIBES and any(
            p.keys and not self.unexplained(p) for p in roles
        )

    @property
    def appoints(self) -> bool:
        """Tell whether the claim puts someone in the slot's role: "hired Deloitte as its auditor"."""
        claim = self.claim
        is_act = (claim.past or claim.verb in cues.SUCCEEDS) and not claim.drops
        return is_act and (self.casts_role or claim.verb in cues.APPOINTS)

    @property
    def has_same_verb(self) -> bool:
        verb, old = self.claim.verb, self.slot.claim.verb
        is_chained = self.claim.ceased and old in keys_of(self.claim.objects[:1])  # "no longer need to avoid"
        if self.claim.ceased and verb in cues.USES and old not in cues.OUTLASTING | {"be", "have", "own"}:
            return True
        return verb == old or is_chained or self.slot.names_attribute(verb) or {verb, old} <= cues.LINKING

    @property
    def has_attribute_word(self) -> bool:
        """Tell whether the claim's verb or one of its nouns names the slot's attribute."""
        return any(map(self.slot.names_attribute, (self.claim.verb, *self.claim.keys - self.slot.required)))

    def mentions_value(self, phrases: Sequence[Phrase]) -> bool:
        """Tell whether the phrases hold the slot's first value, or its first amount."""
        said = keys_of(phrases)
        amounts = [phrase for phrase in self.slot.values if phrase.kind.is_amount or phrase.kind is Kind.CODE]
        for value in (*self.slot.values[:1], *amounts[:1]):
            telling = value.keys - value.nouns - self.slot.required or value.keys
            is_numbered = value.kind is Kind.CODE and not value.words[0].is_name
            if telling <= said if is_numbered else telling & said:
                return True
        return False

    def _is_step(self, phrase: Phrase) -> bool:
        """Tell whether it is the size or the time of the change: "raised by $5", "revised on 3 May"."""
        claim = self.claim
        if not claim.changes or phrase not in claim.objects or not phrase.kind.is_amount:
            return False
        if phrase.kind in (Kind.DATE, Kind.CLOCK):
            before = {other.lead for other in claim.objects[: claim.objects.index(phrase)]}
            is_first = before.isdisjoint(TOWARDS | {"for"})
            return claim.past and phrase.lead in PLACING and is_first and claim.verb in cues.CHANGES
        has_result = any(other.lead in TOWARDS and other.kind.is_amount for other in claim.objects)
        is_span = phrase.kind is Kind.DURATION and phrase.lead in ("", "for") and claim.verb in cues.DELAYS
        return is_span or phrase.lead == "by" or (has_result and not phrase.lead)

    def _is_turned(self, phrase: Phrase) -> bool:
        """Tell whether a repeated phrase now has the opposite sense: "in the city", "outside the city"."""
        leads = {old.lead for old in self.slot.claim.phrases if old.keys == phrase.keys}
        return bool(leads) and phrase.lead not in leads and not _BOUNDS.isdisjoint({phrase.lead, *leads})

    def _is_aside(self, phrase: Phrase, new: Sequence[Phrase]) -> bool:
        """Tell whether a phrase only says when, why or how it changed. Any other may narrow the scope."""
        claim = self.claim
        if phrase.kind is Kind.DATE and not any(lost.kind is Kind.DATE for lost in self.lost):
            is_past = claim.past or (claim.ceased and not claim.forms & (cues.CEASED | {"not"}))
            is_when_it_changed = is_past and phrase.lead != "for" and not phrase.is_recurring
            return phrase.is_near_day or phrase.lead in _AFTERTHOUGHTS | {"from"} or is_when_it_changed
        # "At renewal", "on appeal".
        is_occasion = phrase.lead in ("on", "at") and len(phrase.words) == 1 and not phrase.determiner
        if phrase in claim.fronted:
            return phrase.lead not in PLACING | {"for", "during"} or (claim.changes and is_occasion)
        if phrase.lead in _CAUSES and not phrase.kind.is_amount:
            return claim.past or phrase.lead != "after"  # "Rises after the first year" is a condition.
        is_meanwhile = phrase.lead == "over" and phrase.is_definite
        if phrase.is_near_day or self._is_step(phrase) or (claim.past and is_meanwhile):
            return True
        if phrase in claim.subject:  # "Marguerite Sollis of Sollis Bookkeeping is …"
            return phrase.lead in ("of", "from") and claim.subject[0].is_bare_name and claim.subject[0] in new
        before = claim.objects[: claim.objects.index(phrase)] if phrase in claim.objects else ()
        if claim.ceased and before and phrase.lead == ",":
            return True
        values = (p for p in before if (p in new and not p.is_near_day) or is_former(p, claim))
        if phrase.lead != "(" and not any(values):
            return False
        if claim.verb in cues.EMPLOYMENT | cues.RESIDENCE and phrase.lead in ("in", "as"):
            return True
        has_counterpart = any(lost.lead == phrase.lead != "," for lost in self.lost[1:])  # "per child"
        trails = any(other.lead in _AFTERTHOUGHTS for other in (*before[1:], phrase))
        return not has_counterpart and (trails or (phrase.is_indefinite and phrase.lead != "for"))
