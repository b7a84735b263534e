"""A link is what a sentence says about two of its phrases."""

from dataclasses import dataclass

from app.extraction.builtin.phrases import Phrase
from app.extraction.builtin.verbs import Verb


@dataclass(slots=True, kw_only=True)
class Link:
    subject: Phrase
    words: list[str]  # Of the relation.
    object: Phrase
    verb: Verb | None = None
    preposition: str = ""
    # Whether the verb has a direct object before this one, as in "moved the meeting to".
    indirect: bool = False
    clause: int = -1
    # Whether the object only contains the one before it: Texas in "in Austin, Texas".
    widens: bool = False

    @property
    def equates(self) -> bool:
        """Return whether it says that its endpoints are the same thing: "Acme's CEO is Dana"."""
        return self.verb is not None and self.verb.is_copula and not self.preposition
