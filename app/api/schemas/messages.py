"""These are the requests that send a conversation in OpenAI's or Anthropic's shape."""

import json
from collections.abc import Iterator
from datetime import date
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from app.api.schemas.common import Identifier, Input, LocalMoment, Metadata, Moment, Name, Tags
from app.api.schemas.episodes import EpisodeInput
from app.domain.model.clock import TICK
from app.domain.model.records import EpisodeKind, Role, new_uuid

_MAX_EPISODES = 1_000
_MAX_EXTERNAL_ID_CHARS = 500  # Each turn's id adds its number.
_ROLES = {"developer": Role.SYSTEM, "function": Role.TOOL}
_TEXT_PARTS = ("text", "input_text", "output_text")


class _Lenient(BaseModel):
    # Frameworks put ids, usage and cache settings on messages, and add more with each release.
    model_config = ConfigDict(extra="ignore", use_attribute_docstrings=True)


class MessagePart(_Lenient):
    """A part of a message. Text and tools' results are stored; images, audio and reasoning are not."""

    type: str
    text: str | None = None
    id: str | None = None
    name: str | None = None
    """The tool that a `tool_use` part calls."""
    tool_use_id: str | None = None
    content: Any = None
    """What a `tool_result` part returned: text, parts or JSON."""


class ToolFunction(_Lenient):
    name: str | None = None


class ToolCall(_Lenient):
    """A call is not stored. It only names the tool that a later result comes from."""

    id: str | None = None
    function: ToolFunction | None = None


class ChatMessage(_Lenient):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[MessagePart | str] | None = None
    name: Name | None = None
    """Who speaks, or which tool answers."""
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None

    @property
    def parts(self) -> list[MessagePart]:
        given = [self.content] if isinstance(self.content, str) else self.content or []
        return [MessagePart(type="text", text=part) if isinstance(part, str) else part for part in given]

    def turns(self, tools: dict[str | None, str | None]) -> Iterator[tuple[Role, str | None, str]]:
        """Yield a role, speaker and text for each tool's result in it, and for its own words."""
        for part in self.parts:
            if part.type == "tool_result":
                yield Role.TOOL, tools.get(part.tool_use_id), _result_text(part.content)
        role = _ROLES.get(self.role) or Role(self.role)
        speaker = self.name or (tools.get(self.tool_call_id) if role is Role.TOOL else None)
        yield role, speaker, "\n\n".join(part.text or "" for part in self.parts if part.type in _TEXT_PARTS)


def _result_text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    is_parts = isinstance(content, list) and all(
        isinstance(part, dict) and part.get("type") in ("text", "image", "document") for part in content
    )
    if is_parts:
        return "\n\n".join(str(part.get("text", "")) for part in content)
    return json.dumps(content, ensure_ascii=False)


class MessagesInput(Input):
    """A conversation, or its next turns. Each message that has text becomes an episode."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"messages": [{"role": "user", "content": "I live in Bergen."}], "user_id": "u-17"}]
        }
    )

    messages: list[ChatMessage] = Field(min_length=1, max_length=_MAX_EPISODES)
    user_id: Identifier | None = None
    """Whose "I" the user's turns are. Defaults to the credential's."""
    session_id: Identifier | None = None
    """Joins these turns to earlier ones. Without it, they form a session of their own."""
    reference_time: LocalMoment | None = None
    """When the conversation took place. Defaults to now."""
    tags: Tags | None = None
    expires_at: Moment | None = None
    """The turns are then erased. A conversation that is sent again must give the same time."""
    metadata: Metadata | None = None
    external_id: Identifier | None = None
    """Names the conversation. If it is sent again with more turns at its end, only those are added."""

    _episodes: list[EpisodeInput] = PrivateAttr(default_factory=list)

    @property
    def episodes(self) -> list[EpisodeInput]:
        return self._episodes

    @model_validator(mode="after")
    def _make_episodes(self) -> Self:
        if self._episodes:  # A large body is validated in a thread, and then passes here again.
            return self
        if len(self.external_id or "") > _MAX_EXTERNAL_ID_CHARS:
            raise ValueError(f"external_id must have at most {_MAX_EXTERNAL_ID_CHARS} characters")
        if self.reference_time and self.reference_time.date() == date.max:
            raise ValueError("reference_time leaves no time for the turns")
        tools: dict[str | None, str | None] = {}
        session_id = self.session_id or self.external_id or new_uuid()
        for index, message in enumerate(self.messages):
            tools |= {call.id: call.function.name for call in message.tool_calls or () if call.function}
            tools |= {part.id: part.name for part in message.parts if part.type == "tool_use"}
            for role, speaker, text in message.turns(tools):
                if len(self._episodes) == _MAX_EPISODES and text.strip():
                    raise ValueError(f"messages and tool results make more than {_MAX_EPISODES} episodes")
                if text.strip():
                    self._episodes.append(self._episode(index, role, speaker, text, session_id))
        return self

    def _episode(
        self, index: int, role: Role, speaker: str | None, text: str, session_id: str
    ) -> EpisodeInput:
        number = len(self._episodes)
        # Each turn is a tick after the one before, so that a later turn can correct an earlier one.
        said_at = self.reference_time and (self.reference_time + TICK * number).isoformat()
        fields = {
            "content": text,
            "kind": EpisodeKind.MESSAGE,
            "role": role,
            "speaker": speaker or role.value,
            "session_id": session_id,
            "reference_time": said_at,
            "external_id": self.external_id and f"{self.external_id}#{number}",
        }
        try:
            return EpisodeInput.model_validate(
                fields | self.model_dump(mode="json", include={"user_id", "tags", "metadata", "expires_at"})
            )
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join([f"messages[{index}]", *map(str, problem["loc"][:1])])
            raise ValueError(f"{place}: {problem['msg']}") from None
