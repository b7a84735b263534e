"""A proposal is what an extractor suggests. It has no say over approval, tags or what is stored."""

from dataclasses import dataclass, field
from datetime import datetime

from app.domain.model.authority import Source
from app.domain.model.records import Change, ExternalRef, Metadata, Role


@dataclass(frozen=True, slots=True)
class ProposedEntity:
    name: str
    labels: tuple[str, ...] = ()
    summary: str = ""
    # Shorter names by which later text may mean it: "Dana" for "Dana Whitfield".
    short_forms: tuple[str, ...] = ()
    # Whether it may be joined to the one stored entity that has this name as a short form.
    may_be_short: bool = False
    # Whether it was read from text, and so may join another spelling. A name that a caller gives is exact.
    may_vary: bool = False
    # A stored entity that the extractor takes it to be.
    same_as_uuid: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedFact:
    text: str
    subject: ProposedEntity
    relation: str
    object: ProposedEntity
    # The supporting passage is `episode.content[start:end]`.
    start: int
    end: int
    # Set only when the statement names the time; otherwise the episode's reference time applies.
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    # The period that the text talks about ("last week"), end excluded. Only ranking reads it.
    period: tuple[datetime, datetime] | None = None
    # The timeline that it belongs to, such as LIVES_IN for "moved to". None for an event.
    state: str | None = None
    change: Change = Change.NONE
    confidence: float = 1.0
    # Whether its document says that a later one has replaced it. Only ranking reads this.
    in_superseded_document: bool = False
    # Whether the author only quotes it: a quoted reply, forwarded mail, code, or words in quotation marks.
    quoted: bool = False
    # Who says it, where the text tells: a mail's sender, or the speaker of a transcript's line.
    speaker: str | None = None
    role: Role | None = None
    # Stored facts that a model takes it to repeat or contradict. The rules check both.
    duplicate_of_uuid: str | None = None
    contradicted_uuids: tuple[str, ...] = ()
    # Only a caller's external facts carry these.
    source: Source | None = None
    external_refs: tuple[ExternalRef, ...] = ()
    pinned: bool = False
    applies_to: tuple[str, ...] = ()
    metadata: Metadata = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Rejection:
    """A rejection is something that a model proposed and the rules refused."""

    kind: str  # "entity" or "fact"
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class ModelUsage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "ModelUsage") -> "ModelUsage":
        return ModelUsage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True, slots=True)
class Proposal:
    facts: tuple[ProposedFact, ...] = ()
    rejected: tuple[Rejection, ...] = ()
    usage: ModelUsage = ModelUsage()
