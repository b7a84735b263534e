"""This module keeps track of who speaks and about what, from one sentence to the next."""

from app.domain.model.proposal import ProposedEntity
from app.extraction.blocks.block import Context
from app.extraction.builtin.clauses import ParsedSentence
from app.extraction.builtin.entities import Names, Nature
from app.extraction.builtin.phrases import Kind, head_of
from app.extraction.builtin.references import References
from app.extraction.builtin.subjects import entity_called, speaker_of
from app.text.lexicon import listed_tag

_MAX_LAST_NAMES = 2
_REACH_SENTENCES = 3


class Follower:
    """A follower reads sentences in order, and keeps track of whom they are about.

    `own_text` is the episode's text, and is given when earlier turns are read before it.
    """

    def __init__(self, names: Names, own_text: str | None) -> None:
        self.references = References(names, None)
        self.subject: ProposedEntity | None = None  # What the document or record is about.
        self.linked_to_subject: set[str] = set()
        self._names = names
        self._own_text = own_text
        self._context: Context | None = None
        self._turn_has_ended = False
        self._names_by_sentence: list[list[str]] = []

    def last_names(self, only_people: bool) -> list[str]:
        """Return the names that came first in the few sentences before this one."""
        earlier = (name for names in self._names_by_sentence[:-1] for name in names)
        fitting = filter(self._may_be_a_person, earlier) if only_people else earlier
        return list(dict.fromkeys(fitting))[:_MAX_LAST_NAMES]

    def _may_be_a_person(self, name: str) -> bool:
        nature = self._names.nature(name)
        ends_in_a_noun = listed_tag(head_of(name)) in ("NN", "NNS")  # As "Larchfield House" does.
        return nature is Nature.PERSON or (nature is Nature.UNKNOWN and not ends_in_a_noun)

    def shown_name(self, entity: ProposedEntity) -> str:
        """Return the name that replaces a pronoun. Another episode's surname would outlive its erasure."""
        is_borrowed = self._own_text is not None and entity.name not in self._own_text
        return entity.short_forms[0] if is_borrowed and entity.short_forms else entity.name

    def end_turn(self) -> None:
        self._turn_has_ended = True

    def advance(self, context: Context, sentence: ParsedSentence) -> None:
        before = self._context
        if before is None or (context.subject, context.quoted) != (before.subject, before.quoted):
            self.subject = entity_called(context.subject) if context.subject else None
            self.references = References(self._names, None, topic=self.subject)
            self.linked_to_subject = set()
            before = None
        if before is None or self._turn_has_ended or context.speaker_name != before.speaker_name:
            company = context.organization
            self.references.speaker = speaker_of(context)
            self.references.organization = entity_called(company, "Organization") if company else None
            self._names_by_sentence = []
        self._context, self._turn_has_ended = context, False
        self.references.advance(sentence)
        named = [phrase.text for phrase in sentence.phrases if phrase.kind is Kind.NAME]
        self._names_by_sentence = [*self._names_by_sentence[-_REACH_SENTENCES:], named]
