"""This module reads the captions of a meeting or a video, in WebVTT or SubRip."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from app.readers.chats.turns import Turn, add_turns
from app.readers.documents.passages import pieces
from app.readers.reading import Choices, Contents, Entry, Unreadable

_START = re.compile(r"\s*(?:(?P<vtt>WEBVTT\b)|\d+ *\n\d\d:\d\d:\d\d,\d+ --> )")
# Teams names the speaker in a voice span, and Zoom in front of the text.
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_NAME_FIRST = re.compile(r"([^\W\d][^:.!?\n]{0,60}(?:\. [^:.!?\n]{1,40})?): (.*)", re.DOTALL)
_TAG = re.compile(r"</?[a-z][^<>]*>|<[\d:.]+>")
_MAX_TURN_CHARS = 2_000
_NO_DATE = "captions hold no date, so they are dated now (--reference-time gives the recording's start)"


@dataclass(slots=True)
class _Speech:
    start: str
    seconds: float
    speaker: str | None
    text: str


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read_captions(text: str, choices: Choices) -> Contents:
    parsed, contents, turns = _parsed(text), Contents(), []
    comments = [*parsed.header_comments, *parsed.footer_comments]
    contents.left_out["comments"] += len(comments) + sum(len(cue.comments) for cue in parsed.captions)
    speeches = _joined(_speeches(parsed.captions))
    if not any(speech.speaker for speech in speeches):
        spoken = pieces(" ".join(speech.text for speech in speeches))
        contents.entries += [Entry("captions", {"content": piece}) for piece in spoken]
    else:
        for speech in speeches:
            time = choices.reference_time and choices.reference_time + timedelta(seconds=speech.seconds)
            place, speaker = f"at {speech.start}", speech.speaker or "Unknown speaker"
            turns.append(
                Turn(place, speaker, speech.text, time, user_id=speech.speaker, name=f"Said {place}")
            )
    if choices.reference_time is None:
        contents.notes.append(_NO_DATE)
    return add_turns([turns], choices, contents)


def _parsed(text: str) -> webvtt.WebVTT:
    start = _START.match(text)
    if start is None:
        raise Unreadable("line 1: captions begin with WEBVTT, or in SubRip with a number and a time")
    lines = [line.rstrip() for line in text.strip().split("\n")]
    try:
        return webvtt.WebVTT.from_buffer(lines, format="vtt" if start["vtt"] else "srt", strict=True)
    except (MalformedCaptionError, MalformedFileError) as error:
        raise Unreadable(f"a caption is malformed ({str(error)[:200]})") from None


def _speeches(cues: list[webvtt.Caption]) -> Iterator[_Speech]:
    has_voices = any(_VOICE.search(cue.raw_text) for cue in cues)
    # One "Note: ..." among plain subtitles names no speaker.
    has_names = not has_voices and 2 * sum(bool(_NAME_FIRST.match(cue.text)) for cue in cues) >= len(cues)
    shown: list[str] = []
    for cue in cues:
        # Rolling captions repeat the line before.
        lines = [line for line in cue.lines if has_voices or has_names or _plain(line) not in shown]
        shown = [_plain(line) for line in cue.lines]
        unvoiced, *voiced = _VOICE.split(" ".join(lines))
        named = _NAME_FIRST.match(_plain(unvoiced)) if has_names else None
        first = (named[1], named[2]) if named else (None, _plain(unvoiced))
        spans = zip(map(_plain, voiced[::2]), map(_plain, voiced[1::2]), strict=True)
        for speaker, text in (first, *spans):
            if text:
                yield _Speech(
                    cue.start.partition(".")[0], cue.start_time.in_milliseconds() / 1000, speaker, text
                )


def _joined(speeches: Iterator[_Speech]) -> list[_Speech]:
    """Join a speaker's consecutive cues, which are cut to fit a screen and not at a sentence's end."""
    joined: list[_Speech] = []
    for speech in speeches:
        last = joined[-1] if joined else None
        if last and last.speaker == speech.speaker and not _is_full(last.text):
            last.text += f" {speech.text}"
        else:
            joined.append(speech)
    return joined


def _is_full(text: str) -> bool:
    return len(text) > _MAX_TURN_CHARS * (1 if text.endswith((".", "!", "?", "。")) else 2)


def _plain(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", text)).split())
