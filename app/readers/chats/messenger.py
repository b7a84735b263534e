"""This module reads a thread that Facebook Messenger or Instagram exports."""

from contextlib import suppress
from typing import Any

from app.readers.chats.turns import Turn, add_turns
from app.readers.json_values import object_in, objects_in, text_in
from app.readers.reading import Choices, Contents

_MEDIA = {"photos", "videos", "audio_files", "files", "gifs", "sticker", "share"}


def recognises(value: object) -> bool:
    messages = objects_in(object_in(value).get("messages"))
    return any(message.keys() >= {"sender_name", "timestamp_ms"} for message in messages)


def read_messenger(thread: dict[str, Any], choices: Choices) -> Contents:
    session_id = _repaired(thread.get("thread_path")) or _repaired(thread.get("title"))
    contents, turns = Contents(), []
    for number, message in enumerate(objects_in(thread["messages"]), 1):
        if "call_duration" in message or message.get("is_unsent") or "users" in message:
            contents.left_out["notices"] += 1
            continue
        contents.left_out["media"] += bool(message.keys() & _MEDIA)
        name = _repaired(message.get("sender_name")) or "Deleted account"
        text, time = _repaired(message.get("content")) or "", message.get("timestamp_ms")
        turns.append(Turn(f"item {number}", name, text, time, user_id=name, session_id=session_id))
    turns.sort(key=lambda turn: turn.time if isinstance(turn.time, int) else 0)  # The newest came first.
    return add_turns([turns], choices, contents)


def _repaired(value: object) -> str | None:
    """Undo the export's habit of writing each byte of UTF-8 as a character of its own."""
    if isinstance(value, str):
        with suppress(UnicodeError):
            value = value.encode("latin-1").decode()
    return text_in(value)
