"""A selection picks episodes by what their senders said about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from app.domain.model.records import Episode, Metadata
from app.text.names import name_key


def metadata_pairs(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Yield each key with its value as a query string spells it. A list gives a pair for each item."""
    for key, value in metadata.items():
        if isinstance(value, list):
            yield from ((key, item) for item in value)
        elif isinstance(value, bool):
            yield key, str(value).lower()
        else:
            yield key, str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """A selection picks the episodes that meet every given condition."""

    session_id: str | None = None
    user_id: str | None = None
    speaker: str | None = None
    metadata: tuple[tuple[str, str], ...] = ()  # As `metadata_pairs` gives them.
    before: datetime | None = None  # Bounds `reference_time`.
    created_before: datetime | None = None

    def admits(self, episode: Episode) -> bool:
        return (
            self.session_id in (None, episode.session_id)
            and self.user_id in (None, episode.user_id)
            and (self.speaker is None or name_key(self.speaker) == name_key(episode.speaker or ""))
            and (not self.metadata or set(metadata_pairs(episode.metadata)).issuperset(self.metadata))
            and (self.before is None or episode.reference_time < self.before)
            and (self.created_before is None or episode.created_at < self.created_before)
        )
