"""Splits an episode into passages, and those into chunks that fit one call. Offsets stay exact."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from app.domain.model.records import Episode, EpisodeKind
from app.extraction.builtin.turns import turns_of
from app.text.sentences import sentence_spans

# How far back a pronoun or a short name may point.
LOOKBACK_CHARS = 400

_JSON_FIELDS = regex.compile(r"[^{}\s,\[\]][^{}]{0,399}")


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` is `episode.content[start:end]`, and `before` is what was said just ahead of it."""

    start: int
    end: int
    text: str
    speaker: str | None
    before: str
    has_label: bool  # Whether it begins with the "Dana:" of a transcript.

    @property
    def own_words(self) -> str:
        """The passage as the text of a fact, which has to say who "I" is."""
        if self.speaker and not (self.has_label or self.text.startswith(f"{self.speaker}:")):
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
    turns = turns_of(episode)
    turn_ends = [turn.end for turn in turns]
    for start, end in _spans(episode):
        turn = turns[bisect_right(turn_ends, start)]
        before = (history + content[max(0, start - LOOKBACK_CHARS) : start])[-LOOKBACK_CHARS:]
        yield Passage(start, end, content[start:end], turn.speaker, before, has_label=start < turn.start)


def _spans(episode: Episode) -> list[tuple[int, int]]:
    if episode.kind is EpisodeKind.JSON:
        return [fields.span() for fields in _JSON_FIELDS.finditer(episode.content)]
    return sentence_spans(episode.content)
