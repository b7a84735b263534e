"""Splits an episode into passages, and those into chunks that fit one call. Offsets stay exact."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from app.domain.records import Episode, EpisodeKind
from app.extraction.sentences import sentence_spans

# How far back a pronoun or a short name may point.
LOOKBACK_CHARS = 400

_TURN = regex.compile(
    r"^[ \t]*(\p{L}[\p{L}\p{M}.'’-]{0,30}(?: \p{Lu}[\p{L}\p{M}.'’-]{0,30}){0,2}): ", regex.M
)
_JSON_FIELDS = regex.compile(r"[^{}\s,\[\]][^{}]{0,399}")


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` is `episode.content[start:end]`, and `before` is what was said just ahead of it."""

    start: int
    end: int
    text: str
    speaker: str | None = None
    before: str = ""

    @property
    def own_words(self) -> str:
        """The passage as the text of a fact, which has to say who "I" is."""
        if self.speaker and not self.text.startswith(f"{self.speaker}:"):
            return f"{self.speaker}: {self.text}"
        return self.text


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str  # What the model reads.
    passages: tuple[Passage, ...]

    @property
    def start(self) -> int:
        return self.passages[0].start

    @property
    def end(self) -> int:
        return self.passages[-1].end

    @property
    def before(self) -> str:
        return self.passages[0].before


def split(episode: Episode, earlier: Sequence[Episode], max_chars: int) -> list[Chunk]:
    runs: list[list[Passage]] = []
    for passage in _passages(episode, earlier):
        if not runs or passage.end - runs[-1][0].start > max_chars:
            runs.append([])
        runs[-1].append(passage)
    if len(runs) == 1 and episode.kind is EpisodeKind.JSON and len(episode.content) <= 2 * max_chars:
        return [Chunk(episode.content, tuple(runs[0]))]  # With its outer braces.
    return [Chunk(run[0].own_words + episode.content[run[0].end : run[-1].end], tuple(run)) for run in runs]


def _passages(episode: Episode, earlier: Sequence[Episode]) -> Iterator[Passage]:
    content = episode.content
    history = "".join(f"{turn.content[-LOOKBACK_CHARS:]}\n" for turn in earlier)
    is_transcript = episode.kind is EpisodeKind.MESSAGE and not episode.speaker
    turns = list(_TURN.finditer(content)) if is_transcript else []
    turn_starts = [turn.start() for turn in turns]
    for start, end in _spans(episode):
        turn = bisect_right(turn_starts, start)
        speaker = turns[turn - 1][1] if turn else episode.speaker
        before = (history + content[max(0, start - LOOKBACK_CHARS) : start])[-LOOKBACK_CHARS:]
        yield Passage(start, end, content[start:end], speaker, before)


def _spans(episode: Episode) -> list[tuple[int, int]]:
    if episode.kind is EpisodeKind.JSON:
        return [fields.span() for fields in _JSON_FIELDS.finditer(episode.content)]
    return sentence_spans(episode.content)
