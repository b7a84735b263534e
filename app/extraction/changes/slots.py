"""A slot is the place that a claim fills: whose attribute it gives, and the phrases that hold the value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from app.extraction.changes import cues
from app.extraction.changes.claims import Claim, keys_of
from app.extraction.changes.phrases import Kind, Phrase

# These nouns add nothing to an attribute: "my locker number" is "my locker".
_EMPTY_NOUNS = frozenset(map(cues.stem, ("number", "amount", "level", "count", "total", "status", "current")))
_ENDINGS = ("er", "eri", "or", "ee", "ership", "ship", "ion", "ment", "i", "ght", "ic", "al", "anc")


@dataclass(frozen=True)
class Slot:
    """`owner` names whose attribute it is, and often the attribute too. The value is among `values`.

    An inverse slot reads "Priya owns the search service" as giving the service's owner.
    """

    claim: Claim
    owner: tuple[Phrase, ...]
    values: tuple[Phrase, ...]
    is_inverse: bool = False

    @cached_property
    def required(self) -> frozenset[str]:
        """Return the keys that a claim about the same thing must have. An id needs no noun before it."""
        keys = keys_of(self.owner) - _EMPTY_NOUNS
        return keys - {key for phrase in self.owner for key in nouns_before_id(phrase)}

    @cached_property
    def nouns(self) -> frozenset[str]:
        return frozenset(key for phrase in self.owner for key in phrase.nouns) & self.required

    @cached_property
    def is_thing(self) -> bool:
        """Tell whether the owner is more than a bare name, as "the timeout" and "Acme's plan" are."""
        is_described = (
            any(p.is_definite or p.kind is Kind.CODE for p in self.owner) or len(self.claim.subject) > 1
        )
        return bool(self.nouns) or is_described

    @property
    def is_named(self) -> bool:
        """Tell whether the owner has a name or an id, and so is the same in every document and chat."""
        return any(phrase.kind in (Kind.NAME, Kind.CODE) for phrase in self.owner)

    @cached_property
    def kin(self) -> frozenset[str]:
        """Return the words that name the same attribute as the claim's verb or one of its nouns."""
        own = {self.claim.verb, *(key for phrase in self.claim.phrases for key in phrase.nouns)}
        return frozenset(word for family in cues.FAMILIES if not own.isdisjoint(family) for word in family)

    def names_attribute(self, key: str) -> bool:
        """Tell whether a word names the attribute: "salary" for "earns", "maintainer" for "maintains"."""
        verb = self.claim.verb
        if verb in ("be", "have"):
            return key in self.kin or any(is_derived(noun, key) for noun in self.nouns)
        return key in self.kin or is_derived(key, verb)

    def explains(self, key: str) -> bool:
        """Tell whether a later claim can use this word without speaking of something new."""
        return key in self.claim.keys or key in _EMPTY_NOUNS or self.names_attribute(key)


@lru_cache(maxsize=20_000)
def is_derived(key: str, base: str) -> bool:
    """Tell whether a stem is the base or is made from it: "maintainer", "repaint", "captaincy"."""
    root = "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(key, base, strict=False)))
    has_ending = key.removeprefix(root) in _ENDINGS and len(base) - len(root) <= 1 and len(root) > 2
    return key in (base, "re" + base) or has_ending or len(root) >= 7


def nouns_before_id(phrase: Phrase) -> frozenset[str]:
    """Return the "ticket" of "ticket SUP-209". A plain number, as in "room 4", is no id by itself."""
    for index, word in enumerate(phrase.words[:3]):
        if word.is_name and sum(map(str.isdigit, word.text)) > 1 and len(word.text) > 4:
            before = phrase.words[:index]
            return frozenset(word.stem for word in before if not any(w.tag == "POS" for w in before))
    return frozenset()


def slots_of(claim: Claim) -> Iterator[Slot]:
    """Yield each way to read the claim as giving something a value."""
    owner = claim.theme
    values = tuple(phrase for phrase in claim.objects if phrase not in owner and not is_former(phrase, claim))
    values = tuple(phrase for phrase in values if not phrase.keys <= keys_of(owner) or phrase.lead)
    if _is_instruction(claim):  # "Send invoices to …" gives the invoices a value.
        objects = tuple(takewhile(lambda phrase: not phrase.lead, values))
        owner, values = (*owner, *objects), values[len(objects) :]
    if keys_of(owner) and not any(word.lower in ("you", "your") for phrase in owner for word in phrase.words):
        yield Slot(claim, (*_conditions(claim), *owner), values)
    if _names_holder(claim):
        yield Slot(claim, (*_conditions(claim), *claim.objects), claim.subject, is_inverse=True)


def _is_instruction(claim: Claim) -> bool:
    has_manner = any(phrase.lead in ("to", "into", "in", "at", "by", "via") for phrase in claim.objects[1:])
    return not claim.subject and not claim.past and claim.verb != "be" and has_manner


def _conditions(claim: Claim) -> tuple[Phrase, ...]:
    return tuple(phrase for phrase in claim.fronted if phrase.lead in ("in", "on", "for", "at", "during"))


def _names_holder(claim: Claim) -> bool:
    if len(claim.subject) != 1 or not claim.objects or claim.negated or claim.changes:
        return False
    holder, role = claim.subject[0], claim.objects[0]
    is_named = holder.kind in (Kind.NAME, Kind.DATE) and not holder.is_possessed and not holder.determiner
    is_role = claim.verb in cues.HOLDS_ROLE | {"be"} or role.is_definite
    has_holder = is_named or [word.lower for word in holder.words] == ["i"]
    return has_holder and is_role and not role.is_indefinite and not role.kind.is_amount


def is_former(phrase: Phrase, claim: Claim) -> bool:
    """Tell whether the claim gives this phrase as the value that it replaces."""
    if phrase.lead in cues.FORMER or phrase.lead == "not":
        return True
    return phrase.lead in ("from", "off") and (claim.changes or (claim.past and claim.verb in cues.SUCCEEDS))
