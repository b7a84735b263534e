"""This module turns responses into the generated models."""

from typing import Protocol, TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError

from memory_sidecar.errors import UnexpectedReply


class Reply(BaseModel):
    # A later release of the service may add fields.
    model_config = ConfigDict(extra="allow", defer_build=True)

    _etag: str | None = PrivateAttr(None)

    @property
    def etag(self) -> str | None:
        """Return the `ETag` of a fact that was read or changed by itself. Pass it as `if_match`."""
        return self._etag


class Paged(Protocol):
    @property
    def next_cursor(self) -> str | None: ...


ReplyT = TypeVar("ReplyT", bound=Reply)
PagedT = TypeVar("PagedT", bound=Paged)
ItemT = TypeVar("ItemT")


class Listed(Paged, Protocol[ItemT]):
    items: list[ItemT]


def parse(response: httpx.Response, model: type[ReplyT]) -> ReplyT:
    try:
        reply = model.model_validate_json(response.content)
    except ValidationError as error:
        raise UnexpectedReply(f"{response.url.path} did not answer with a {model.__name__}.") from error
    reply._etag = response.headers.get("ETag")
    return reply
