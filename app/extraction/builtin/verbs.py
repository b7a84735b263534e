"""This module reads verb groups, such as "no longer works", and gives the words of their relation."""

from dataclasses import dataclass

from app.text.lexicon import AUXILIARIES, BE, third_person, verb_base
from app.text.listings import words
from app.text.tokens import Token, token_at

_PAST_AUXILIARIES = words("was were had did")
_MODAL_SPELLINGS = {"'ll": "will", "wo": "will", "'d": "would", "ca": "can", "cannot": "can", "gonna": "will"}
_SPELLINGS = {"'m": "is", "'re": "is", "'s": "is", "'ve": "has"}
_TAKE_GERUND = words("stop quit start begin keep consider")
_STARTS = words("start begin")
_LASTING = words("live work use report manage lead run have")
_MAX_TOKENS = 10


@dataclass(frozen=True, slots=True)
class Verb:
    word: str  # The main verb as written, in lower case.
    base: str
    lead: tuple[str, ...] = ()  # What comes first in a chain: ("plans", "to").
    modal: str = ""
    adverbs: frozenset[str] = frozenset()
    negated: bool = False
    past: bool = False
    passive: bool = False
    progressive: bool = False
    perfect: bool = False
    # A participle with no auxiliary, which may only describe a noun: "a firm based in Oslo".
    bare: bool = False

    @property
    def is_copula(self) -> bool:
        return self.base == "be"

    @property
    def no_longer(self) -> bool:
        return "longer" in self.adverbs and self.negated

    @property
    def starts(self) -> bool:
        return bool(self.lead) and verb_base(self.lead[0]) in _STARTS

    @property
    def affirmed(self) -> str:
        """Return the main verb as a relation spells it: "lives" for live, lives and is living."""
        if self.is_copula:
            return "was" if self.past else "is"
        if self.progressive and not self.bare and not self.past and self.base not in _LASTING:
            return f"is {self.word}"
        return self.word if self.past or self.passive else third_person(self.base)

    def relation_words(self) -> list[str]:
        negation = ["no", "longer"] if self.no_longer else ["not"] if self.negated else []
        if self.modal or self.lead:
            passive = ["be"] if self.passive else []
            return [*self.modal.split(), *negation, *self.lead, *passive, self.word]
        if not self.negated or self.no_longer or self.passive:
            return [*negation, self.affirmed]
        if self.is_copula:
            return [self.affirmed, "not"]
        return ["did" if self.past else "does", "not", self.base]


COPULA = Verb("is", "be")


def read_verb(tokens: list[Token], first: int) -> tuple[Verb, int] | None:
    """Return the verb group that starts at this token, and the index after it."""
    group: list[Token] = []
    main: Token | None = None
    end = first
    for index in range(first, min(len(tokens), first + _MAX_TOKENS)):
        token = tokens[index]
        if token.tag.startswith("VB") or token.tag == "MD":
            if main and not _chains(main, group[-1], token):
                break
            main, end = token, index + 1
        elif not (_is_adverb(token) or (token.tag == "TO" and main and _is_infinitive(tokens, index + 1))):
            break
        group.append(token)
    if main is None:
        return None
    # The negation of a copula follows it: "is no longer".
    return _verb(group if main.lower in AUXILIARIES else group[: end - first], main), end


def _is_adverb(token: Token) -> bool:
    return token.tag in ("RB", "NOT") or token.lower in ("no", "longer")


def _is_infinitive(tokens: list[Token], index: int) -> bool:
    return token_at(tokens, index).tag in ("VB", "VBP")


def _chains(main: Token, previous: Token, token: Token) -> bool:
    if main.tag == "MD" or previous.tag == "TO":
        return True
    if main.lower in AUXILIARIES:
        return token.tag != "VBZ"
    return token.tag == "VBG" and verb_base(main.lower) in _TAKE_GERUND


def _may_be_participle(token: Token) -> bool:
    return token.tag == "VBN" or (token.tag == "VBD" and token.lower.endswith(("ed", "nd", "ld", "lt", "de")))


def _verb(group: list[Token], main: Token) -> Verb:
    before = [token for token in group if token.start < main.start and not _is_adverb(token)]
    helpers = [token.lower for token in before if token.lower in AUXILIARIES]
    lead = [token for token in before if token.lower not in AUXILIARIES and token.tag != "MD"]
    modal = next((token.lower for token in before if token.tag == "MD"), "")
    participle = main.tag in ("VBN", "VBD") and main.lower not in AUXILIARIES
    last_helper = helpers[-1] if helpers else ""
    passive = participle and last_helper in BE
    opening = lead[0] if lead else main
    past = (
        not _PAST_AUXILIARIES.isdisjoint(helpers)
        or (main.lower == "quit" and not before)
        or (opening.tag in ("VBN", "VBD") and not passive and opening.lower != "been")
    )
    return Verb(
        word=_SPELLINGS.get(main.lower, main.lower),
        base=verb_base(main.lower) or main.lower,
        lead=tuple(token.lower for token in lead[:3]),
        modal=_MODAL_SPELLINGS.get(modal, modal),
        adverbs=frozenset(token.lower for token in group if _is_adverb(token)),
        negated=any(token.tag == "NOT" or token.lower in ("no", "cannot") for token in group),
        past=past,
        passive=passive,
        progressive=main.tag == "VBG" and not lead,
        perfect=participle and last_helper in ("has", "have", "'ve"),
        bare=not before and main.lower not in BE and (main.tag == "VBG" or _may_be_participle(main)),
    )
