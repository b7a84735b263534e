"""A match is a fact that a query found, as the index knows it. A hit is a match with its stored fact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

from app.domain.model.records import Fact
from app.domain.model.vectors import Vector
from app.search.facts import FactView, Flag
from app.search.table import Needle

# By default, rules that were chosen by relevance take this many places while other facts wait.
DEFAULT_RULE_PLACES = 3
_JUST_ABOVE = 1e-6


class Claim(IntEnum):
    """A claim says why a match deserves a place. The limit cuts the later ones first."""

    GUARANTEED = auto()  # A rule that is pinned, or bound to a name in the query.
    ASKED_FOR = auto()  # A rule, when the query asks for the rules.
    NAMED = auto()  # A relevant rule that names an entity of the query.
    RELEVANT = auto()  # Any other relevant rule.
    ACCOMPANYING = auto()  # An approved fact that replaces or disputes another match.
    NOTE = auto()  # A fact that is not approved.
    ASIDE = auto()  # A note that ranks below the others, such as an assistant's remark.

    @property
    def is_rule(self) -> bool:
        return self < Claim.NOTE


@dataclass(frozen=True, slots=True)
class Match:
    view: FactView = field(compare=False, repr=False)
    row: int
    similarity: float  # The cosine between the query and the fact's text.
    score: float  # It orders the matches of one query, and has no meaning beyond that.
    claim: Claim
    # Whether it holds what was asked for, by its words or its day, however low its cosine is.
    is_literal: bool = False
    strength: float = 0.0  # Its closeness, raised by the share of the query's words that it has.
    # The latest fact that ended or outdated it. That one comes before it in every list.
    newest: "Match | None" = None

    @property
    def seq(self) -> int:
        return int(self.view.table.seqs[self.row])

    @property
    def statement(self) -> tuple[str, int, bool]:
        """Return a key that is equal for twins, of which one stands for all."""
        return self.view.graph.group_id, int(self.view.columns.statement[self.row]), self.claim.is_rule

    @property
    def confidence(self) -> float:
        return self.view.confidence(self.row)

    @property
    def vector(self) -> Vector:
        return self.view.table.unit_vector(self.row)

    def related(self, row: int, vector: Vector) -> "Match":
        """Return a match for a fact that must be shown with this one, such as its successor."""
        is_approved = bool(self.view.columns.flags[row] & Flag.APPROVED)
        claim = Claim.ACCOMPANYING if is_approved else max(self.claim, Claim.NOTE)
        similarity = float(self.view.table.cosines(Needle.of(vector), slice(row, row + 1))[0])
        return Match(self.view, row, similarity, self.score + _JUST_ABOVE, claim, self.is_literal)

    def with_newest(self, vector: Vector) -> "Match":
        row = self.view.newest_successor(self.row)
        return self if row is None else replace(self, newest=self.related(row, vector))


@dataclass(frozen=True, slots=True)
class Hit:
    fact: Fact
    match: Match

    @property
    def similarity(self) -> float:
        return self.match.similarity

    @property
    def score(self) -> float:
        return self.match.score


def newer_first(matches: Iterable[Match]) -> list[Match]:
    """Keep the order, but put each match's newest successor before it, and give each statement once."""
    listed: dict[tuple[str, int, bool], Match] = {}
    for match in matches:
        for each in (match.newest, match) if match.newest else (match,):
            known = listed.setdefault(each.statement, each)
            if each.claim < known.claim:
                listed[each.statement] = replace(known, claim=each.claim)
    return list(listed.values())


def within_limit(ordered: Sequence[Match], limit: int, max_rules: int | None) -> list[Match]:
    """Share the places out, rules first. Within each kind the given order stands.

    Which rules have a place does not depend on the notes, except for spare ones that fill what is left.
    """
    chosen = [match for match in ordered if match.claim in (Claim.NAMED, Claim.RELEVANT)]
    asked_for = [match for match in ordered if match.claim is Claim.ASKED_FOR]
    places = max(0, DEFAULT_RULE_PLACES - len(asked_for))
    rules = [*asked_for, *chosen[:places]] if max_rules is None else [*asked_for, *chosen][:max_rules]
    spare = [match for match in chosen[places:] if max_rules is None and match.claim is Claim.RELEVANT]
    guaranteed = [match for match in ordered if match.claim is Claim.GUARANTEED]
    others = sorted(
        (match for match in ordered if match.claim > Claim.RELEVANT), key=lambda match: match.claim
    )
    kept = {id(match) for match in [*guaranteed, *rules, *others, *spare][:limit]}
    return sorted(
        (match for match in ordered if id(match) in kept), key=lambda m: max(m.claim, Claim.ACCOMPANYING)
    )


def count_of(matches: Iterable[Match], claim: Claim) -> int:
    return sum(match.claim is claim for match in matches)


def count_omitted(matches: Iterable[Match], shown: Iterable[Match]) -> int:
    """Return how many pinned or bound rules among the matches are not shown."""
    guaranteed = {match.statement for match in matches if match.claim is Claim.GUARANTEED}
    return len(guaranteed.difference(match.statement for match in shown))
