"""This module reads the JSON that Telegram Desktop exports, for one chat or for a whole account."""

from collections.abc import Iterator
from typing import Any

from app.readers.chats.turns import Turn, add_turns
from app.readers.json_values import object_in, objects_in, text_in
from app.readers.reading import Choices, Contents

_MEDIA = {"photo", "file", "poll", "location_information", "contact_information"}


def recognises(value: object) -> bool:
    return any(
        message.get("type") == "message" and message.keys() >= {"id", "date", "from", "text"}
        for chat in _chats(value)
        for message in objects_in(chat.get("messages"))
    )


def read_telegram(value: object, choices: Choices) -> Contents:
    contents = Contents()
    return add_turns([list(_turns(chat, contents)) for chat in _chats(value)], choices, contents)


def _chats(value: object) -> list[dict[str, Any]]:
    export = object_in(value)
    lists = (object_in(export.get(key)).get("list") for key in ("chats", "left_chats"))
    return [chat for chats in lists for chat in objects_in(chats)] or [export]


def _turns(chat: dict[str, Any], contents: Contents) -> Iterator[Turn]:
    for message in objects_in(chat.get("messages")):
        if message.get("type") == "service":
            contents.left_out["notices"] += 1
            continue
        contents.left_out["media"] += bool(message.keys() & _MEDIA)
        spans = message.get("text")
        text = text_in("".join(map(_span, spans)) if isinstance(spans, list) else spans) or ""
        if text and "forwarded_from" in message:  # As a quotation, its "I" is not taken for the sender.
            author = text_in(message["forwarded_from"]) or "Someone"
            text = f"{author} wrote:\n> " + text.replace("\n", "\n> ")
        user_id = text_in(message.get("from_id"))
        yield Turn(
            f"message {message.get('id')}",
            text_in(message.get("from")) or user_id or "Deleted account",
            text,
            # `date` is in the exporting computer's zone, which the file does not name.
            message.get("date_unixtime") or message.get("date"),
            user_id=user_id or text_in(message.get("from")),
            session_id=text_in(chat.get("id")),
        )


def _span(span: object) -> str:
    if not isinstance(span, dict):
        return str(span)
    text = str(span.get("text", ""))
    if span.get("type") == "strikethrough":
        return f"~~{text}~~"
    return f"{text} ({span['href']})" if span.get("href") else text
