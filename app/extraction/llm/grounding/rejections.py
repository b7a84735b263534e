"""This module words what was refused, which a job shows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.domain.model.proposal import Rejection
from app.domain.model.records import Episode
from app.extraction.llm.chunks import LOOKBACK_CHARS
from app.extraction.llm.grounding.words import content_stems, printable, words_of

_MAX_REJECTED_CHARS = 500
_BORROWED = "(words of an earlier episode)"


def rejection(kind: str, text: str, reason: str) -> Rejection:
    return Rejection(kind, printable(text[:_MAX_REJECTED_CHARS]), reason)


def without_borrowed_text(
    rejected: Iterable[Rejection], episode: Episode, earlier: Sequence[Episode]
) -> tuple[Rejection, ...]:
    """Each rejection once. One that draws on an earlier episode would keep its words after it is erased."""
    borrowed = content_stems(word for turn in earlier for word in words_of(turn.content[-LOOKBACK_CHARS:]))
    if borrowed:
        borrowed -= content_stems(words_of(f"{episode.speaker or ''} {episode.content}"))
    shown = (
        one if borrowed.isdisjoint(content_stems(words_of(one.text))) else replace(one, text=_BORROWED)
        for one in rejected
    )
    return tuple(dict.fromkeys(shown))
