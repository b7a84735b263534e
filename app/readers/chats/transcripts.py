"""This module reads transcripts in the shapes that model APIs, ChatGPT, Claude and data sets use."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from app.domain.model.records import Role
from app.readers.chats.turns import Turn, add_turns
from app.readers.decoding import tidy
from app.readers.json_values import object_in, objects_in, text_in
from app.readers.reading import Choices, Contents, Unreadable, word_key

# Keys as `word_key` spells them, in order of preference.
_TURNS = "messages chatmessages turns conversation conversations transcript history contents dialog dialogue"
_TEXT = "content text message parts value body utterance"
_SPEAKER = "speaker name username author sender from user role type"
_PERSON = "displayname name username role id"
_ROLE = "role from author sender type"
_TIME = "timestamp createdat createtime sentat datetime date time ts"
_SESSION = "sessionid conversationid threadid chatid"
_NOT_PEOPLE = frozenset({"system", "developer", "tool", "function"})
_ROLES = dict.fromkeys(("user", "human"), Role.USER) | dict.fromkeys(
    ("assistant", "gpt", "chatgpt", "ai", "model", "bot"), Role.ASSISTANT
)
_TEXT_PARTS = (None, "text", "input_text", "output_text", "multimodal_text", "audio_transcription")
# ChatGPT wraps citations, links and names in private-use characters: start, kind, separated values, end.
_CHATGPT_MARK = re.compile(r"( ?)\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_CHATGPT_REST = re.compile(r"[\ue200-\ue206]| ?【[^【】†]{1,20}†[^【】]{0,200}】")
_OTHER_JSON = "If this is not a transcript, --format json stores it as it is"


@dataclass(slots=True)
class _Conversation:
    session_id: str | None = None
    began: object = None
    # Each record's place in the file, and its members under their `word_key`.
    records: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


def read_transcript(values: list[tuple[int, Any]], choices: Choices) -> Contents:
    conversations, contents = [_Conversation()], Contents()
    for line, value in values:
        place = f"line {line}" if len(values) > 1 else ""
        _gather(value, place, conversations[0], conversations, contents.left_out)
    conversations = [conversation for conversation in conversations if conversation.records]
    records = [record for conversation in conversations for record in conversation.records]
    if records and not any(_is_turn(members) for _, members in records):
        raise Unreadable(f"{records[0][0]}: it has no content, text or messages. {_OTHER_JSON}")
    return add_turns([list(_turns(each, contents.left_out)) for each in conversations], choices, contents)


def _gather(
    value: Any, place: str, into: _Conversation, conversations: list[_Conversation], left_out: Counter[str]
) -> None:
    """Add a record to `into`. A wrapper around turns, or a list in a list, begins a new conversation."""
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            own = into
            if isinstance(item, list):
                conversations.append(own := _Conversation(into.session_id, into.began))
            _gather(item, f"{place}, item {number}".removeprefix(", "), own, conversations, left_out)
        return
    own_place = place or "line 1"
    if not isinstance(value, dict):
        raise Unreadable(f"{own_place}: a turn must be an object with a text. {_OTHER_JSON}")
    members = _members(value)
    turns = _shown_branch(members, left_out) or _first(members, _TURNS)
    if isinstance(turns, list | dict):
        session_id = _first(members, f"{_SESSION} id uuid")
        conversations.append(_Conversation(text_in(session_id), _first(members, _TIME)))
        _gather(turns, place, conversations[-1], conversations, left_out)
    elif isinstance(members.get("message"), dict):
        into.records.append((own_place, members | {"message": None} | _members(members["message"])))
    elif members.keys() & {"mapping", *_TURNS.split()} and not _is_turn(members):
        left_out["empty conversations"] += 1
    else:
        into.records.append((own_place, members))


def _shown_branch(members: dict[str, Any], left_out: Counter[str]) -> list[Any]:
    """Return the path to the current node, since ChatGPT exports a conversation as a tree of edits."""
    nodes, messages = dict(object_in(members.get("mapping"))), []
    key = members.get("currentnode") or next(reversed(nodes), None)
    while isinstance(node := nodes.pop(str(key), None), dict):
        messages.append(node.get("message"))
        key = node.get("parent")
    if replaced := sum(bool(object_in(node).get("message")) for node in nodes.values()):
        left_out["messages that an edit replaced"] += replaced
    return [message for message in reversed(messages) if message]


def _is_turn(members: dict[str, Any]) -> bool:
    return bool(members.keys() & {*_TEXT.split(), "toolcalls", "functioncall"})


def _turns(conversation: _Conversation, left_out: Counter[str]) -> Iterator[Turn]:
    for place, members in conversation.records:
        role = (_name(members, _ROLE, "role") or "").lower()
        # Claude Code logs its own prompts, summaries and queue among the turns.
        is_own = members.get("ismeta") or members.get("iscompactsummary") or role == "queue-operation"
        if role in _NOT_PEOPLE or is_own:
            left_out["system and tool messages"] += 1
            continue
        if not _is_turn(members):
            left_out["records that are not turns"] += 1
            continue
        text = _without_marks(tidy("\n".join(_texts(_first(members, _TEXT), left_out)))).strip()
        speaker = _name(members, _SPEAKER, _PERSON) or ""
        if text and not speaker:
            raise Unreadable(f"{place}: it has no role or speaker to say who speaks. {_OTHER_JSON}")
        yield Turn(
            place,
            speaker,
            text,
            _first(members, _TIME) or conversation.began,
            role=_ROLES.get(role) or _ROLES.get(speaker.lower()),
            user_id=text_in(members.get("userid")),
            session_id=text_in(_first(members, _SESSION)) or conversation.session_id,
            attachments=list(_attachments(members, left_out)),
            is_anonymous=speaker.lower() in _ROLES,
        )


def _attachments(members: dict[str, Any], left_out: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each attachment. Only Claude's export holds their text."""
    listed = (
        members.get("attachments"),
        members.get("files"),
        object_in(members.get("metadata")).get("attachments"),
    )
    read = set()
    for attachment in (each for files in listed for each in objects_in(files)):
        name = text_in(attachment.get("file_name")) or "attachment"
        if text := text_in(attachment.get("extracted_content")):
            read.add(name)
            yield name, text
        elif name not in read:
            left_out["attachments whose text the file lacks"] += 1


def _texts(content: Any, left_out: Counter[str]) -> Iterator[str]:
    if isinstance(content, list) and _are_spans(content):
        yield "".join(part if isinstance(part, str) else part["text"] for part in content)
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part, left_out)
    elif isinstance(content, dict):
        inner = _first(content, "text parts content value")
        is_text = content.get("type", content.get("content_type")) in _TEXT_PARTS
        if is_text and inner is not None and not content.get("thought"):
            yield from _texts(inner, left_out)
        else:
            left_out["parts that are not text"] += 1
    elif content is not None:
        yield str(content)


def _are_spans(parts: list[Any]) -> bool:
    """Recognise one text that is cut where its style changes, into strings and typed spans."""
    styled = [object_in(part) for part in parts if not isinstance(part, str)]
    have_text = all(
        each.get("type") not in _TEXT_PARTS and isinstance(each.get("text"), str) for each in styled
    )
    return have_text and 0 < len(styled) < len(parts)


def _without_marks(text: str) -> str:
    return _CHATGPT_REST.sub("", _CHATGPT_MARK.sub(_shown_text, text))


def _shown_text(mark: re.Match[str]) -> str:
    """Return what ChatGPT shows for a mark: a link's title, an entity's name, or nothing."""
    space, kind, values = mark.groups()
    if kind not in ("entity", "url", "link_title"):
        return ""
    shown = values.partition("\ue202")[0]
    if kind == "entity" and shown.startswith("["):
        with suppress(ValueError, IndexError):
            shown = str(json.loads(shown)[1])  # The list is [type, name, description].
    return space + shown


def _name(members: dict[str, Any], keys: str, inner_keys: str) -> str | None:
    """Return a member's text. If it is an object, such as `{"role": "user"}`, `inner_keys` apply to it."""
    name = _first(members, keys)
    if isinstance(name, dict):
        name = _first(_members(name), inner_keys)
    return text_in(name)


def _members(value: dict[str, Any]) -> dict[str, Any]:
    return {word_key(key): member for key, member in value.items()}


def _first(members: dict[str, Any], keys: str) -> Any:
    return next((members[key] for key in keys.split() if members.get(key) not in (None, "", [])), None)
