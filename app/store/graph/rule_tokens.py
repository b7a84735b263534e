"""These lookup tokens find a rule by the names that it holds, or that it is bound to."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup_tokens
from app.text.proper_names import MAX_NAME_WORDS, ProperName, proper_names
from app.text.terms import word_sequence

_READ_CHARS = 5_000


class Use(StrEnum):
    """A use is the way in which a rule holds a name."""

    BOUND = "bound"
    ADDRESSEE = "addressee"
    SHORT_ADDRESSEE = "short addressee"
    NAME = "name"
    SHORT_NAME = "short name"


def token(use: Use, words: Sequence[str]) -> str:
    """Return the token of a name's words. They are joined, so `checkout-api` and `CheckoutAPI` are equal."""
    return lookup_tokens.term(f"{use}:{''.join(words[:MAX_NAME_WORDS])}")


def tokens_of(fact: TrackedFact) -> Iterator[str]:
    yield from (token(Use.BOUND, word_sequence(name)) for name in fact.applies_to)
    for name in names_of(fact):
        whole, short = (
            (Use.ADDRESSEE, Use.SHORT_ADDRESSEE) if name.is_addressee else (Use.NAME, Use.SHORT_NAME)
        )
        yield token(whole, name.words)
        yield from (token(short, [word]) for word in name.short_forms)


def names_of(fact: TrackedFact) -> list[ProperName]:
    """Return the names in a rule. A subject that its text leaves out is whom it is for."""
    if not fact.was_ever_approved:
        return []
    text, subject = fact.text[:_READ_CHARS], fact.subject.name
    is_left_out = not set(word_sequence(subject)) <= set(word_sequence(fact.text))
    return [*proper_names(text), *(proper_names(subject) if is_left_out else ())]
