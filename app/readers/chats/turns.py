"""This module turns the conversations that any chat reader found into episodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from app.domain.model.records import Role
from app.readers.dates import Dates
from app.readers.documents.outline import outline, parts
from app.readers.documents.passages import pieces
from app.readers.reading import Choices, Contents, Entry, at

_MAX_TURN_CHARS = 200_000


@dataclass(slots=True)
class Turn:
    place: str
    speaker: str
    text: str
    # As the file gives it.
    time: object = None
    role: Role | None = Role.USER
    user_id: str | None = None
    session_id: str | None = None
    # The name and the text of each document that came with it.
    attachments: list[tuple[str, str]] = field(default_factory=list)
    # Whether `speaker` is only the file's word for the role, such as "human".
    is_anonymous: bool = False
    # The episode's name, in place of the file's.
    name: str | None = None


def add_turns(conversations: Sequence[Sequence[Turn]], choices: Choices, contents: Contents) -> Contents:
    dates = Dates((turn.time for turns in conversations for turn in turns), choices)
    for number, turns in enumerate(conversations):
        contents.entries += _entries(turns, number, dates)
        contents.left_out["turns without text"] += sum(not (turn.text or turn.attachments) for turn in turns)
    return contents


def _entries(turns: Sequence[Turn], number: int, dates: Dates) -> Iterator[Entry]:
    previous, seen = "", Counter[tuple[object, ...]]()
    for turn in turns:
        with at(turn.place):
            said_at = dates.read(turn.time) if turn.time else None
        shared = {"reference_time": said_at, "session_id": turn.session_id, "user_id": turn.user_id}
        # The sender's offset decides which day "yesterday" is.
        local = {"reference_time": said_at and dates.read_local(turn.time)}
        derived = local | {"role": turn.role, "speaker": turn.role if turn.is_anonymous else None}
        conversation = None if turn.session_id else number
        for content in pieces(turn.text, _MAX_TURN_CHARS):
            episode = {"content": content, "kind": "message", "speaker": turn.speaker} | shared
            # With no id and no time, only what it answers tells one conversation's "Yes" from another's.
            answers = "" if turn.session_id or said_at else previous
            seen[key := (answers, *episode.values())] += 1
            context = (answers, str(seen[key]))
            yield Entry(turn.place, episode | {"name": turn.name}, context, conversation, derived)
            previous = content
        for name, text in turn.attachments:
            for _, content in parts(outline(text)):
                yield Entry(turn.place, {"content": content, "name": name} | shared, (), conversation, local)
