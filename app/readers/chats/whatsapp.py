"""This module reads the text that WhatsApp exports, on Android and on iOS."""

import re
from collections.abc import Iterator
from itertools import islice

from app.readers.chats.turns import Turn, add_turns
from app.readers.documents.passages import read_text
from app.readers.reading import Choices, Contents, DateOrder

_DATE = r"(?P<date>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})\.?,? (?:[^\W\d]{1,4}\.? )?"
# Android writes "14/03/2023, 09:05 - " and iOS "[14/03/2023, 09:05:11] ", in the phone's language.
_STAMP = re.compile(
    rf"^\u200e?(?P<ios>\[)?{_DATE}(?P<before>[上下]午|午[前後]|오[전후] )?"
    r"(?P<clock>\d\d?[:.]\d\d(?(ios)(?:[:.]\d\d)?))(?P<half> ?[ap]\.? ?m\.?)?(?(ios)\]| [-–]) ",
    re.MULTILINE | re.IGNORECASE,
)
_COPIED_STAMP = re.compile(r"^\[(\d\d?:\d\d(?: [AaPp][Mm])?), ([-/.\d]{6,10})\] ", re.MULTILINE)
_HALVES = {"上午": "am", "午前": "am", "오전 ": "am", "下午": "pm", "午後": "pm", "오후 ": "pm"}
_SAID = re.compile(r"(?P<name>[^:\n\"“]{1,80}):(?: |$)(?P<text>.*)", re.DOTALL)
_LOG_LEVELS = frozenset({"TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL"})
# What the app wrote in a person's name. iOS begins it with a left-to-right mark in every language.
_APPS_OWN = re.compile(
    r"\u200e(?:<[^<>\n]*>|[^\n\u200e]*$)|\A<[^<>\n]*>$|<This message was edited>\Z"
    r"|\A\S+\.\w{2,4} \(file attached\)$|\A(?:null|This message was deleted|You deleted this message)\Z",
    re.MULTILINE,
)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\u2068\u2069"))
_SNIFFED_MESSAGES, _SNIFFED_CHARS, _PREFACE_CHARS = 50, 50_000, 500


def recognises(text: str) -> bool:
    """Tell a chat from a log or a diary, whose lines also begin with a time."""
    text = _with_dates_first(text[:_SNIFFED_CHARS])
    if not _STAMP.search(text, 0, _PREFACE_CHARS):
        return False
    bodies = [body for _, _, body in islice(_messages(text), _SNIFFED_MESSAGES)]
    names = [said["name"] for body in bodies if (said := _SAID.match(body))]
    # Below other text, one such line is a quotation and no chat.
    is_enough = len(names) * 3 >= len(bodies) and (len(names) > 2 or bool(_STAMP.match(text.lstrip("\n"))))
    return is_enough and not any(_LOG_LEVELS & {*re.split(r"\W", n)} for n in names)


def read_whatsapp(text: str, choices: Choices) -> Contents:
    text, turns = _with_dates_first(text), []
    first = _STAMP.search(text)
    contents = read_text(text[: first.start() if first else None], choices)  # A title that someone added.
    for line, stamp, body in _messages(text):
        said = _SAID.match(body)
        words, removed = _APPS_OWN.subn("", said["text"]) if said else ("", 1)
        contents.left_out["notices and media"] += bool(removed)
        if said and (words := words.translate(_DIRECTION_MARKS).strip()):
            # iOS puts a tilde before someone who is not among the contacts.
            name = said["name"].translate(_DIRECTION_MARKS).strip("~ ")
            turns.append(Turn(f"line {line}", name, words, _time(stamp, choices), user_id=name))
    return add_turns([turns], choices, contents)


def _with_dates_first(text: str) -> str:
    """Rewrite the stamps of messages copied from WhatsApp on a computer, such as "[09:05, 14/03/2023]"."""
    return _COPIED_STAMP.sub(r"[\2, \1] ", text)


def _messages(text: str) -> Iterator[tuple[int, re.Match[str], str]]:
    """Yield each message's line, its stamp, and what follows up to the next stamp."""
    line, start, stamp = 1, 0, _STAMP.search(text)
    while stamp:
        following = _STAMP.search(text, stamp.end())
        line, start = line + text.count("\n", start, stamp.start()), stamp.start()
        yield line, stamp, text[stamp.end() : following.start() if following else None].rstrip()
        stamp = following


def _time(stamp: re.Match[str], choices: Choices) -> str:
    parts = re.findall(r"\d+", stamp["date"])
    # A short year comes last, and with its century the days of the chat can settle the order.
    if len(parts[0]) <= 2 and len(parts[2]) == 2 and choices.date_order is not DateOrder.YMD:
        parts[2] = f"20{parts[2]}"
    half = _HALVES.get(stamp["before"]) or re.sub(r"[ .]", "", stamp["half"] or "")
    return f"{'/'.join(parts)} {stamp['clock'].replace('.', ':')} {half}".strip()
