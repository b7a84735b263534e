"""Chat transcripts, in the shapes that model APIs, chat products and data sets use."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from app.readers.dates import Dates
from app.readers.decoding import tidy
from app.readers.json_values import json_values
from app.readers.reading import Choices, Entry, Reading, Unreadable, at, word_key

# Keys as `word_key` spells them, in order of preference.
_TURNS = "messages chatmessages turns conversation conversations transcript history contents dialog dialogue"
_TEXT = "content text message parts value body utterance"
_SPEAKER = "speaker name username author sender from user role type"
_PERSON = "displayname name username role id"
_ROLE = "role from author sender type"
_TIME = "timestamp createdat createtime sentat datetime date time ts"
_SESSION = "sessionid conversationid threadid chatid"
_NOT_PEOPLE = frozenset({"system", "developer", "tool", "function"})
_TEXT_PARTS = (None, "text", "input_text", "output_text", "multimodal_text")
_OTHER_JSON = "If this is not a transcript, --format json stores it as it is"


@dataclass(slots=True)
class _Conversation:
    session_id: str | None = None
    began: object = None
    # Each turn's place in the file, and its members under their `word_key`.
    turns: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


def read_chat(text: str, choices: Choices) -> Reading:
    values = json_values(text)
    conversations = [_Conversation()]
    for line, value in values:
        _gather(value, f"line {line}" if len(values) > 1 else "", conversations[0], conversations)
    conversations = [conversation for conversation in conversations if conversation.turns]
    times = (_first(turn, _TIME) or each.began for each in conversations for _, turn in each.turns)
    dates, left_out, reading = Dates(times, choices), Counter[str](), Reading()
    for number, conversation in enumerate(conversations):
        reading.entries += _entries(conversation, number, dates, left_out)
    reading.notes += [f"left out {what}: {count}" for what, count in left_out.items()]
    return reading


def _gather(value: Any, place: str, into: _Conversation, conversations: list[_Conversation]) -> None:
    """Adds a turn to `into`. A wrapper around turns, or a list in a list, begins a new conversation."""
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            own = into
            if isinstance(item, list):
                conversations.append(own := _Conversation(into.session_id, into.began))
            _gather(item, f"{place}, item {number}".removeprefix(", "), own, conversations)
        return
    own_place = place or "line 1"
    if not isinstance(value, dict):
        raise Unreadable(f"{own_place}: a turn must be an object with a text. {_OTHER_JSON}")
    members = _members(value)
    turns = _shown_branch(members) or _first(members, _TURNS)
    if isinstance(turns, list | dict):
        session_id = _first(members, f"{_SESSION} id uuid")
        conversations.append(_Conversation(_scalar(session_id), _first(members, _TIME)))
        _gather(turns, place, conversations[-1], conversations)
    elif isinstance(members.get("message"), dict):
        into.turns.append((own_place, members | {"message": None} | _members(members["message"])))
    else:
        into.turns.append((own_place, members))


def _shown_branch(members: dict[str, Any]) -> list[Any]:
    """ChatGPT exports a tree of edits. The conversation is the path to its current node."""
    nodes, messages = members.get("mapping"), []
    if isinstance(nodes, dict):
        nodes, key = dict(nodes), members.get("currentnode")
        while isinstance(node := nodes.pop(str(key), None), dict):
            messages.append(node.get("message"))
            key = node.get("parent")
    return [message for message in reversed(messages) if message]


def _entries(
    conversation: _Conversation, number: int, dates: Dates, left_out: Counter[str]
) -> Iterator[Entry]:
    previous, seen = "", Counter[tuple[object, ...]]()
    for place, turn in conversation.turns:
        if (_name(turn, _ROLE, "role") or "").lower() in _NOT_PEOPLE:
            left_out["system and tool messages"] += 1
            continue
        with at(place):
            content, speaker = _content(turn, left_out), _name(turn, _SPEAKER, _PERSON)
            stamp = _first(turn, _TIME) or conversation.began
            said_at = dates.read(stamp) if stamp else None
        if not content:
            left_out["turns without text"] += 1
            continue
        if speaker is None:
            raise Unreadable(f"{place}: it has no role or speaker to say who speaks. {_OTHER_JSON}")
        session_id = _scalar(_first(turn, _SESSION)) or conversation.session_id
        episode = {
            "content": content,
            "kind": "message",
            "speaker": speaker,
            "reference_time": said_at,
            "session_id": session_id,
        }
        # With no id and no time, only what it answers tells one conversation's "Yes" from another's.
        answers = "" if session_id or said_at else previous
        seen[key := (answers, *episode.values())] += 1
        yield Entry(place, episode, (answers, str(seen[key])), None if session_id else number)
        previous = content


def _content(turn: dict[str, Any], left_out: Counter[str]) -> str:
    if not turn.keys() & {*_TEXT.split(), "toolcalls", "functioncall"}:
        raise Unreadable(f"it has no content, text or messages. {_OTHER_JSON}")
    return tidy("\n".join(_texts(_first(turn, _TEXT), left_out))).strip()


def _texts(content: Any, left_out: Counter[str]) -> Iterator[str]:
    if isinstance(content, list):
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


def _name(members: dict[str, Any], keys: str, inner_keys: str) -> str | None:
    """The member may be an object, such as `"author": {"role": "user"}`, in which `inner_keys` apply."""
    name = _first(members, keys)
    if isinstance(name, dict):
        name = _first(_members(name), inner_keys)
    return _scalar(name)


def _scalar(value: object) -> str | None:
    if not isinstance(value, str | int):
        return None
    return tidy(str(value)).strip() or None


def _members(value: dict[str, Any]) -> dict[str, Any]:
    return {word_key(key): member for key, member in value.items()}


def _first(members: dict[str, Any], keys: str) -> Any:
    return next((members[key] for key in keys.split() if members.get(key) not in (None, "", [])), None)
