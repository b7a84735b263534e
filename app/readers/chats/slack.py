"""This module reads one day of a channel in a Slack export."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from app.domain.model.records import Role
from app.readers.chats.turns import Turn, add_turns
from app.readers.decoding import text_of
from app.readers.json_values import json_values, object_in, objects_in, text_in
from app.readers.reading import Choices, Contents

# Every other subtype is a notice: someone joined, a topic was set, a message was pinned or deleted.
_SAID = (
    None,
    "bot_message",
    "me_message",
    "file_share",
    "file_comment",
    "thread_broadcast",
    "reply_broadcast",
)
_MARKUP = re.compile(r"<((?:[@#!]|[a-z]+:)[^<>|]+)(?:\|([^<>]*))?>")
_ENTITY = re.compile(r"&(?:amp|lt|gt);")
_UNKNOWN = "some people appear by their Slack id. Read the whole export, whose users.json names them"


def recognises(value: object) -> bool:
    messages = objects_in(value)
    is_slack = any(each.get("type") == "message" and each.keys() & {"user", "subtype"} for each in messages)
    return is_slack and messages == value and all("ts" in each and "role" not in each for each in messages)


def people_in(listing: bytes) -> dict[str, str]:
    """Return the names in `users.json` by their ids."""
    users = (user for _, value in json_values(text_of(listing, "utf-8", [])) for user in objects_in(value))
    named = ((user, _name_in(object_in(user.get("profile"))) or _name_in(user)) for user in users)
    return {str(user.get("id")): name for user, name in named if name}


def read_slack(
    messages: list[dict[str, Any]], channel: str | None, people: Mapping[str, str], choices: Choices
) -> Contents:
    profiles = ((each.get("user"), _name_in(object_in(each.get("user_profile")))) for each in messages)
    names = _Names({str(user): name for user, name in profiles if name} | dict(people))
    contents, turns = Contents(), []
    for number, message in enumerate(messages, 1):
        if message.get("subtype") not in _SAID:
            contents.left_out["notices"] += 1
            continue
        contents.left_out["attached files"] += len(objects_in(message.get("files")))
        user_id = text_in(message.get("user"))
        is_bot = "bot_id" in message or user_id is None
        bot = text_in(message.get("username")) or _name_in(object_in(message.get("bot_profile"))) or "bot"
        if not is_bot:
            contents.left_out["link previews"] += len(objects_in(message.get("attachments")))
        turns.append(
            Turn(
                f"item {number}",
                bot if is_bot else names.of(user_id or ""),
                names.plain("\n".join(_texts(message, is_bot=is_bot))),
                message["ts"],
                role=Role.TOOL if is_bot else Role.USER,
                user_id=None if is_bot else user_id,
                session_id=channel,
            )
        )
    if names.missed and channel is None:
        contents.notes.append(_UNKNOWN)
    return add_turns([turns], choices, contents)


def _name_in(profile: dict[str, Any]) -> str | None:
    return next(
        filter(None, (text_in(profile.get(key)) for key in ("real_name", "display_name", "name"))), None
    )


def _texts(message: dict[str, Any], *, is_bot: bool) -> Iterator[str]:
    """Yield a message's texts. A person's blocks only repeat its text, but a bot's often replace it."""
    found = [message.get("text")]
    if is_bot:
        for block in objects_in(message.get("blocks")):
            found += [
                object_in(part).get("text") for part in (block.get("text"), *objects_in(block.get("fields")))
            ]
        for card in objects_in(message.get("attachments")):
            fields = [f"{each.get('title')}: {each.get('value')}" for each in objects_in(card.get("fields"))]
            shown = [*filter(None, (card.get(key) for key in ("pretext", "title", "text"))), *fields]
            found += shown or [card.get("fallback")]
    yield from dict.fromkeys(filter(None, map(text_in, found)))


class _Names:
    def __init__(self, by_id: Mapping[str, str]) -> None:
        self._by_id = by_id
        self.missed = False

    def of(self, user_id: str) -> str:
        self.missed |= user_id not in self._by_id
        return self._by_id.get(user_id, user_id)

    def plain(self, text: str) -> str:
        """Write mentions, channels and links as Slack shows them."""
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub(self._shown, text))

    def _shown(self, markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target.startswith("@"):
            return self._by_id.get(target[1:]) or label or self.of(target[1:])
        if target.startswith("#"):
            return f"#{label or target[1:]}"
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        address = target.removeprefix("mailto:").removeprefix("tel:")
        return address if not label or label in address else f"{label} ({address})"
