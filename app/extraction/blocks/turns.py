"""This module finds the lines of a transcript at which another speaker begins."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from app.domain.model.records import Role
from app.extraction.blocks.markdown import Region, Shape
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.listings import words

_NAME = r"[\p{L}][\p{L}\p{M}\d.'’_-]{0,30}"
_SPEAKER_LINE = regex.compile(
    rf"^[ \t]{{0,8}}(?:\[[\d:. /APMT-]{{4,25}}\] ?)?\*{{0,2}}"
    rf"(?P<name>{_NAME}(?: \p{{Lu}}[\p{{L}}.'’-]{{0,30}}){{0,2}})"
    r"(?: ?\(\w{1,20}\))?\*{0,2}(?::\*{0,2}[ \t]+|：)(?=(?P<words>.*))",
    regex.MULTILINE,
)
_PERSONAL = regex.compile(r"\b(?:I|[Mm]y|[Ww]e|[Yy]ou)\b")
_ROLES = words("user assistant agent customer system human bot client support operator")
_HEADINGS = words("note todo ps re cc subject date status summary action update warning error title owner")


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    role: Role | None
    line_start: int
    start: int  # Of the speaker's words.


def turns_in(text: str, regions: Sequence[Region], speaker: str | None, is_message: bool) -> list[Turn]:
    """Return the turns, or nothing if the text is no transcript. Code and tables name no speakers."""
    lines = [
        line
        for region in regions
        if region.shape is Shape.PROSE
        for line in _SPEAKER_LINE.finditer(text, region.start, region.end)
        if _may_speak(line["name"])
    ]
    if speaker:
        # A speaker who lists "Acme: late" is still the one speaking, unless the transcript has their name.
        is_transcript = any(line["name"] == speaker for line in lines)
    else:
        is_transcript = is_message or (
            len(lines) > 1 and any(_PERSONAL.search(line["words"]) for line in lines)
        )
    if not is_transcript:
        return []
    # In a log, "System:" is no prompt.
    has_roles = any(Role.named_by(line["name"]) in (Role.USER, Role.ASSISTANT) for line in lines)
    return [
        Turn(line["name"], Role.named_by(line["name"]) if has_roles else None, line.start(), line.end())
        for line in lines
    ]


def _may_speak(label: str) -> bool:
    """Tell a name from a heading such as "Note:" or "Next Steps:"."""
    first = label.split()[0]
    if first.lower() in _ROLES or first in ("Will", "May"):
        return True
    if first.lower() in FIXED_TAGS or first.lower() in _HEADINGS:
        return False
    return listed_tag(first.lower()) in (None, "NNP") or listed_tag(first) == "NNP"
