"""An excerpt is the slice of an episode that shows a supporting passage."""

import re
from dataclasses import dataclass

_LONGEST_CUT_WORD = 30
_FIRST_SPACE = re.compile(r"\s+")
_LAST_SPACE = re.compile(r"\s+\S*\Z")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    truncated: bool
    passage_start: int
    passage_end: int


def surroundings(start: int, max_chars: int) -> range:
    """Return the part of an episode that decides the excerpt of a passage which begins at `start`.

    It is a character wider on each side than any excerpt, so `excerpt_of` sees whether the episode goes on.
    """
    return range(max(0, start - max_chars - 1), start + max_chars + 1)


def excerpt_of(content: str, start: int, end: int, max_chars: int) -> Excerpt:
    """Return the passage with whole words on both sides. A passage that does not fit loses its end."""
    start = min(start, len(content))
    end = min(end, start + max_chars, len(content))
    spare = max_chars - (end - start)
    first = max(0, min(start - spare // 2, len(content) - max_chars))
    last = min(len(content), first + max_chars)
    if first > 0 and (
        space := _FIRST_SPACE.search(content, first - 1, min(start, first + _LONGEST_CUT_WORD))
    ):
        first = space.end()
    if last < len(content) and (
        space := _LAST_SPACE.search(content, max(end, last - _LONGEST_CUT_WORD), last + 1)
    ):
        last = space.start()
    return Excerpt(content[first:last], last - first < len(content), start - first, end - first)


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"
