"""A group's policy bounds how much it holds, for how long, and what is kept out of it."""

from dataclasses import dataclass
from enum import StrEnum

from app.domain.model.errors import QuotaExceeded

MAX_FACTS = 10**12
MAX_RETENTION_DAYS = 36_500


class Redaction(StrEnum):
    """A redaction names a kind of value that is replaced before a text is stored."""

    SECRETS = "secrets"
    CARDS = "cards"


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """A field that is None is not set."""

    max_facts: int | None = None
    retention_days: float | None = None
    redact: tuple[Redaction, ...] | None = None

    def over(self, default: "Policy") -> "Policy":
        """Return this policy, with the default's values for the fields that it does not set."""
        return Policy(
            max_facts=default.max_facts if self.max_facts is None else self.max_facts,
            retention_days=default.retention_days if self.retention_days is None else self.retention_days,
            redact=default.redact if self.redact is None else self.redact,
        )

    def require_room(self, held: int, adding: int = 1) -> None:
        """Raise unless a group that holds so many facts may take more."""
        if self.max_facts is not None and held + adding > self.max_facts:
            raise QuotaExceeded(
                f"This group holds {held} facts, and this would take it past its max_facts of "
                f"{self.max_facts}. Delete or forget some, or raise the limit with PUT /v1/group/policy."
            )
