"""A cursor stands at one of a sentence's phrases, and tells what those around it reveal."""

from app.extraction.builtin.phrases import THINGS, Kind, Phrase, at
from app.extraction.builtin.wordlists import SITING_VERBS

JOINERS = (Kind.COMMA, Kind.AND)
_REPORTING_VERBS = ("say", "think", "hear", "believe", "know", "confirm", "announce", "claim")
_LOOKAHEAD = 12


class Cursor:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.index = 0

    def near(self, step: int) -> Phrase:
        return at(self.phrases, self.index + step)

    def has_verb_ahead(self) -> bool:
        """Return whether a later verb could be the sentence's own."""
        return any(
            self.near(step).verb and self.near(step - 1).kind not in (Kind.RELATIVE, Kind.AND)
            for step in range(1, _LOOKAHEAD + 1)
        )

    def is_wider_place(self) -> bool:
        """Return True at Texas in "In Austin, Texas, Ana runs a shop"."""
        kinds = [self.near(step).kind for step in range(-2, 3)]
        return kinds == [Kind.NAME, Kind.COMMA, Kind.NAME, Kind.COMMA, Kind.NAME]

    def own_verb_follows(self, adjacent: bool = False) -> bool:
        """Return whether this phrase has its own verb. Unless `adjacent`, "in Oslo" may come between."""
        step = 1 if adjacent else self._after_modifiers()
        verb, before, after = self.near(step).verb, self.near(-1), self.near(step + 1)
        if verb is None:
            return False
        if not verb.bare or (after.kind in THINGS and not verb.progressive):
            return True
        is_reported = before.verb is not None and before.verb.base in _REPORTING_VERBS
        opens_clause = is_reported or before.kind in (Kind.RELATIVE, Kind.BREAK, Kind.AND)
        return opens_clause and verb.past and after.lower != "by" and verb.base not in SITING_VERBS

    def _after_modifiers(self) -> int:
        step = 1
        while step < _LOOKAHEAD // 2 and self.near(step + 1).kind in THINGS:
            joiner = self.near(step).kind
            in_pair = joiner is Kind.AND and self.near(-1).kind not in JOINERS
            if joiner is not Kind.PREPOSITION and not in_pair:
                break
            step += 2
        return step

    def list_goes_on(self, of_subjects: bool) -> bool:
        """Return whether commas lead on to an "and" that adds one more item, and not a new clause."""
        step = 1
        while self.near(step).kind is Kind.COMMA and self.near(step + 1).kind in THINGS:
            step += 2
        if self.near(step).kind is Kind.COMMA:
            step += 1
        if self.near(step).kind is not Kind.AND:
            return False
        return of_subjects or (self.near(step + 1).kind in THINGS and not self.near(step + 2).verb)

    def is_apposition(self) -> bool:
        """Return True at "a supplier" in "Acme, a supplier, …"."""
        phrase = self.near(0)
        return (
            phrase.determiner in ("a", "an", "the")
            and (phrase.kind is Kind.NOUN or bool(phrase.role))
            and self.near(-1).kind in (Kind.COMMA, Kind.OPEN)
            and self.near(-2).kind in (Kind.NAME, Kind.NOUN)
        )

    def is_contrasted(self, after_negation: bool) -> bool:
        """Return True at Oslo in "in Lyon, not in Oslo" and "not in Lyon but Oslo", which the verb skips."""
        marker = self.near(-2 if self.near(-1).kind is Kind.PREPOSITION else -1).lower
        return marker == ("but" if after_negation else "not")
