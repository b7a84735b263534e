"""A fact's authority follows from its source and its approval."""

from enum import StrEnum


class Source(StrEnum):
    """A source says where a statement comes from. They are listed in rising authority."""

    OBSERVATION = "observation"
    USER = "user"
    APPLICATION = "application"
    APPROVED_RULE = "approved_rule"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {source: rank for rank, source in enumerate(Source)}


def authority_of(source: Source, approved: bool) -> int:
    """Return a fact's rank. An approved fact outranks all others, and a revoked rule is an observation."""
    if approved:
        return Source.APPROVED_RULE.rank
    return Source.OBSERVATION.rank if source is Source.APPROVED_RULE else source.rank
