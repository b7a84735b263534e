"""Who said it, and how much that counts."""

from enum import StrEnum


class Source(StrEnum):
    """Where a statement comes from, in rising authority."""

    OBSERVATION = "observation"
    USER = "user"
    APPLICATION = "application"
    APPROVED_RULE = "approved_rule"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {source: rank for rank, source in enumerate(Source)}


def authority_of(source: Source, approved: bool) -> int:
    """An approved fact outranks every unapproved one, and a revoked rule ranks as an observation."""
    if approved:
        return Source.APPROVED_RULE.rank
    return Source.OBSERVATION.rank if source is Source.APPROVED_RULE else source.rank
