"""This module finds our own recall and context prompts when an agent sends them back."""

import regex

from app.domain.model.authority import Source
from app.domain.model.records import EpisodeKind

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_MARKER = r"(?:(?:[-*]|\d{1,3}\.) )?"
_STANDINGS = "|".join([*Source, *EpisodeKind, "turn", "revoked rule"])
# A line of `answers.quoting`: notes in brackets with a date among them, then text as JSON strings.
_LINE = (
    rf"{_MARKER}\[(?:{_STANDINGS})\b[^\[\]\n]{{0,200}}?\d{{4}}-\d\d-\d\d[^\[\]\n]{{0,200}}\] "
    rf"(?:Q: {_STRING} A: |{_STRING} said )?{_STRING}"
)
_SUMMARY = rf"{_MARKER}{_STRING}: {_STRING}"
_ECHO = regex.compile(
    rf"(?:(?:Relevant memory|Approved rules|Recent turns|Facts|Memory):\s{{1,9}})?{_LINE}"
    rf"|(?:Entity|Community) summaries:(?:\s{{1,9}}{_SUMMARY})++"
)


def without_echoes(text: str) -> str:
    """Blank out the echoed lines, so that all other text keeps its offsets."""
    if '] "' not in text and "] Q: " not in text and " summaries:" not in text:
        return text
    return _ECHO.sub(lambda echo: "\n" * len(echo[0]), text)
