"""Who says which part of an episode."""

from dataclasses import dataclass

import regex

from app.domain.model.records import Episode, EpisodeKind
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.listings import words

_NAME = r"[\p{L}][\p{L}\p{M}\d.'’_-]{0,30}"
_SPEAKER_LINE = regex.compile(
    rf"^[ \t]{{0,8}}(?:\[[\d:. /APMT-]{{4,25}}\] ?)?\*{{0,2}}"
    rf"(?P<name>{_NAME}(?: \p{{Lu}}[\p{{L}}.'’-]{{0,30}}){{0,2}})"
    r"(?: ?\(\w{1,20}\))?\*{0,2}(?::\*{0,2}[ \t]+|：)",
    regex.MULTILINE,
)
_ROLES = words("user assistant agent customer system human bot client support operator")
_HEADINGS = words("note todo ps re cc subject date status summary action update warning error title owner")


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str | None
    start: int
    end: int


def turns_of(episode: Episode) -> list[Turn]:
    content = episode.content
    lines = [line for line in _SPEAKER_LINE.finditer(content) if _may_speak(line["name"])]
    if episode.speaker:
        # A speaker who lists "Acme: late" is still the one speaking, unless the transcript has their name.
        is_transcript = any(line["name"] == episode.speaker for line in lines)
    elif episode.kind is EpisodeKind.MESSAGE:
        is_transcript = bool(lines)
    else:
        is_transcript = len(lines) > 1 and regex.search(r"\b(?:I|[Mm]y|[Ww]e|[Yy]ou)\b", content) is not None
    if not is_transcript:
        return [Turn(episode.speaker, 0, len(content))]
    ends = [*(line.start() for line in lines[1:]), len(content)]
    turns = [Turn(line["name"], line.end(), end) for line, end in zip(lines, ends, strict=True)]
    return [Turn(episode.speaker, 0, lines[0].start()), *turns]


def _may_speak(label: str) -> bool:
    """False for headings such as "Note:" and "Next Steps:"."""
    first = label.split()[0]
    if first.lower() in _ROLES or first in ("Will", "May"):
        return True
    if first.lower() in FIXED_TAGS or first.lower() in _HEADINGS:
        return False
    return listed_tag(first.lower()) in (None, "NNP") or listed_tag(first) == "NNP"
