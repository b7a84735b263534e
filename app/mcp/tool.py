"""A tool is a REST request and reply under another name, with a description written for a model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from app.access.scopes import Caller
from app.api.services import Services
from app.domain.model.scope import Permission

type Detail = Literal["compact", "full"]


@dataclass(frozen=True, slots=True)
class ToolSettings:
    wait_seconds: float  # A write that is not done by then is answered with its job.
    detail: Detail  # For a call that names none.


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool[Arguments: BaseModel]:
    name: str
    description: str
    permission: Permission
    arguments: type[Arguments]
    call: Callable[[Services, Caller, Arguments], Awaitable[BaseModel]]
