"""A claim is one clause, with its subject, its verb and what its wording says about change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from app.extraction.changes import cues
from app.extraction.changes.phrases import Kind, Phrase


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One clause. `verb` is its main verb's stem, which is "be" for a clause without a verb."""

    fronted: tuple[Phrase, ...] = ()  # "In staging, …"
    subject: tuple[Phrase, ...] = ()
    verb: str = "be"
    objects: tuple[Phrase, ...] = ()
    # What a pronoun or a missing subject stands for.
    inherited: tuple[Phrase, ...] = ()
    forms: frozenset[str] = frozenset()  # Its words other than names, in lower case.
    particle: str = ""  # A preposition that ends the clause: "turned the flag off".
    negated: bool = False
    ceased: bool = False
    past: bool = False
    perfect: bool = False
    passive: bool = False
    progressive: bool = False
    future: bool = False
    modal: str = ""  # "may", "must" and the like.
    planned: bool = False

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        return (*self.fronted, *self.subject, *self.objects)

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of((*self.phrases, *self.inherited))

    @cached_property
    def changes(self) -> bool:
        """Tell whether the verb itself says that something took a new value."""
        if self.negated or (self.verb == "move" and not (self.objects or self.passive)):  # "She moved on."
            return False
        if self.verb in cues.CHANGES or self._is_redone:
            return True
        if self.verb in cues.HANDS:
            return self.passive and any(phrase.lead == "to" for phrase in self.objects)
        if self._has_result:
            return True
        is_direct = self.verb.endswith("_to") or self.verb == "turn"
        leads = ("",) if is_direct else ("to", "up_to", "down_to", "at", "until")
        has_amount = any(phrase.has_figure and phrase.lead in leads for phrase in self.objects)
        goes_between = {"from", "to"} <= {phrase.lead for phrase in self.objects}
        if goes_between and not self.forms.isdisjoint(("up", "down")):  # "Is up from 90 to 115."
            return True
        is_linking = self.verb in cues.LINKING and not self.past
        return self.verb in cues.CHANGES_AMOUNT and (has_amount or goes_between) and not is_linking

    @property
    def _is_redone(self) -> bool:
        """Tell whether it was done again with another result: "reallocated our stand to K17"."""
        has_prefix = self.verb.startswith("re") and len(self.verb) > 4 and self.verb not in cues.NOT_REDONE
        has_result = any(
            p.lead in ("to", "into", "as") or (self.passive and p.lead in ("", "for")) for p in self.objects
        )
        return has_prefix and self.past and has_result and self.verb not in cues.DROPS

    @property
    def _has_result(self) -> bool:
        """Tell whether any verb took a known thing somewhere new.

        It goes to an amount ("pared the menu to five courses"), or from one value to another.
        """
        if self.verb == "go" and self.perfect and self.objects:  # "Has gone quarterly."
            return self.objects[0].kind is Kind.FREQUENCY and not self.objects[0].lead
        if not self.past or self.verb in cues.CONVEYS or not self.objects:
            return False
        leads = {phrase.lead for phrase in self.objects if phrase.kind.is_amount}
        first = self.objects[0]
        if first.lead == "to" and not self.passive:  # "The roll has swelled to 245."
            is_sum = first.kind.is_amount and first.kind not in (Kind.DATE, Kind.CLOCK)
            return is_sum and any(phrase.is_definite for phrase in self.subject)
        to_amount = "from" not in leads and not leads.isdisjoint(("to", "up_to", "down_to"))
        between = not leads and {"from", "to"} <= {phrase.lead for phrase in self.objects}
        return (self.passive or bool(self.direct_object)) and (to_amount or between)

    @property
    def direct_object(self) -> tuple[Phrase, ...]:
        """Return the phrases of a definite direct object: "the pass mark for the module"."""
        if not self.objects or self.objects[0].lead or not self.objects[0].is_definite:
            return ()
        return self.objects[0], *self._attached

    @property
    def _attached(self) -> Iterator[Phrase]:
        return takewhile(
            lambda p: p.lead in ("of", "at", "in", "for") and not p.kind.is_amount, self.objects[1:]
        )

    @property
    def drops(self) -> bool:
        """Tell whether the verb says that a tie was cut, as in "sold the car" and "took her off warfarin"."""
        takes_off = self.verb == "take" and any(phrase.lead == "off" for phrase in self.objects)
        return (self.verb in cues.DROPS or takes_off) and self.past and not (self.negated or self.changes)

    @property
    def overrules(self) -> bool:
        """Tell whether it sets itself against what held so far: "will now be", "rather than the chapel"."""
        return not self.forms.isdisjoint(cues.FORMER | {"now", "instead"})

    @property
    def is_event(self) -> bool:
        """Tell whether it reports something that happened, which no later change makes untrue."""
        is_state = self.changes or self.ceased or self._arranges or self.verb in ("becom", "becam")
        return self.past and not is_state

    @property
    def _arranges(self) -> bool:
        has_value = any(phrase.kind.is_amount and phrase.lead in ("for", "at") for phrase in self.objects[1:])
        return self.verb in cues.ARRANGES and has_value and self.objects[0].is_definite

    @property
    def is_for_a_day(self) -> bool:
        """Tell whether it holds only for a named while: "is closed today", "can't take the bus tomorrow"."""
        is_dated = any(phrase.is_near_day and phrase.lead in ("", "for", "on") for phrase in self.phrases)
        return is_dated and not (self.past or self.changes or self.ceased or "lately" in self.forms)

    @property
    def has_agent(self) -> bool:
        """Tell whether the subject only makes the change, as in "Finance raised the limit to 5"."""
        acts = self.changes or self.drops or self._arranges or (self.past and not self.subject)
        return acts and not self.passive and bool(self.objects) and _is_theme(self.objects[0], self)

    @cached_property
    def theme(self) -> tuple[Phrase, ...]:
        """Return the phrases that name what the claim is about."""
        if not self.has_agent:
            return (*self.inherited, *self.subject)
        first = self.objects[0]
        is_subjects_own = first.determiner != "the" and first.keys == first.nouns  # "Acme changed its plan"
        return (*((*self.inherited, *self.subject) if is_subjects_own else ()), first, *self._attached)


def _is_theme(phrase: Phrase, claim: Claim) -> bool:
    return not phrase.lead and not phrase.kind.is_amount and not claim.verb.endswith("_to")


def keys_of(phrases: Sequence[Phrase]) -> frozenset[str]:
    return frozenset([key for phrase in phrases for key in phrase.keys])
