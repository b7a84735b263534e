"""A block is a sentence or a record of an episode, together with who says it and about what."""

from dataclasses import dataclass, replace
from datetime import datetime

import regex

from app.domain.model.proposal import ProposedFact
from app.domain.model.records import Role
from app.extraction.blocks.wording import labelled, without_qualifier
from app.text.excerpts import shortened

_MAX_TITLE_CHARS = 80
_MAX_SECTION_CHARS = 80
_WORD = regex.compile(r"\w+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """A context holds what the structure around a block says about it."""

    speaker: str | None = None  # Whose "I" it is.
    role: Role | None = None
    user_id: str | None = None
    in_mail: bool = False
    organization: str | None = None  # Whose "we" it is.
    affiliation: str = ""  # Shown after the speaker: the organization, or the domain of a mail address.
    said_at: datetime | None = None  # Set when the text gives a better time than the episode does.
    title: str = ""  # A document's title, a mail's subject line or a record's label.
    section: str = ""
    subject: str | None = None  # The name of the entity that the document or record is about.
    quoted: bool = False
    quoted_by: str = ""
    superseded: bool = False

    @property
    def speaker_name(self) -> str | None:
        """Return the name of the speaker's entity, which tells apart users who have no full name."""
        is_user = self.role is Role.USER and self.user_id not in (None, self.speaker)
        is_full_name = " " in (self.speaker or "")  # Others write of them by that name.
        return f"{self.speaker} ({self.user_id})" if is_user and not is_full_name else self.speaker

    @property
    def is_chat(self) -> bool:
        return self.speaker is not None and not self.in_mail

    def under(self, heading: str) -> "Context":
        return replace(self, section=", ".join(filter(None, (self.section, heading))))

    def quoting(self, author: str | None = None) -> "Context":
        """Return the context of words that this one's speaker quotes."""
        by = self.quoted_by if self.quoted else self._who()
        kept = replace(self, organization=None, affiliation="", user_id=None)
        return replace(kept, speaker=author, quoted=True, quoted_by=by)

    def label(self, sentence: str = "") -> str:
        """Return what a reader must be told before the sentence. A title that it repeats is left out."""
        who = self._who()
        if self.quoted:
            who = f"{self.quoted_by}, quoting {who}" if self.quoted_by else f"Quoting {who}"
        said = set(_WORD.findall(sentence.casefold()))
        title, section = (
            ""
            if said.issuperset(_WORD.findall(without_qualifier(part).casefold()))
            else shortened(part, limit)
            for part, limit in ((self.title, _MAX_TITLE_CHARS), (self.section, _MAX_SECTION_CHARS))
        )
        parts = (who.strip(), f"re {title}" if title and self.in_mail else title, section)
        return ", ".join(filter(None, parts))

    def _who(self) -> str:
        if self.speaker is None:
            return self.affiliation
        if self.affiliation:
            return f"{self.speaker} ({self.affiliation})"
        return self.speaker_name or "" if self.speaker.lower() == Role.USER else self.speaker


@dataclass(frozen=True, slots=True)
class TextBlock:
    """A text block is one sentence, or a piece of code. `text` is the passage without its markup."""

    start: int
    end: int
    text: str
    context: Context
    is_code: bool = False
    has_quotation: bool = False  # Whether it reports someone's words in quotation marks.

    def fact_text(self, sentence: str) -> str:
        return labelled(self.context.label(sentence), sentence)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: str
    start: int
    end: int
    items: tuple[str, ...] = ()  # The value's parts, if it is a list.


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordBlock:
    """A record block holds the fields of a JSON object, a table's row, or lines of `Name: value`."""

    fields: tuple[Field, ...]
    context: Context
    label: str
    subject: str  # The name of its entity.
    kind: str = ""  # What its keys call it, such as "invoice".
    key: str | None = None  # Its id, by which later records may mean the same entity.
    notes: tuple[str, ...] = ()  # Shown in brackets after the label, such as the name beside an id.
    part_of: tuple[str, str] | None = None  # The entity of the record around it, and its key there.
    # False for a result or an event, which a later one with the same label does not replace.
    has_identity: bool = True

    @property
    def start(self) -> int:
        return min(field.start for field in self.fields)

    @property
    def end(self) -> int:
        return max(field.end for field in self.fields)


type Block = TextBlock | RecordBlock


def marked(fact: ProposedFact, block: Block) -> ProposedFact:
    """Give a fact the standing of its block. Quoted words give no state."""
    context = block.context
    if context.quoted or (isinstance(block, TextBlock) and (block.is_code or block.has_quotation)):
        fact = replace(fact, quoted=True, state=None)
    if context.said_at and not (fact.valid_at or fact.invalid_at):
        fact = replace(fact, valid_at=context.said_at)
    if not context.quoted:
        fact = replace(fact, speaker=context.speaker, role=context.role)
    return replace(fact, in_superseded_document=context.superseded)
