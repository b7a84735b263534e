"""A tool is a REST request and reply under another name, with a description written for a model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel

from app.access.scopes import Caller
from app.api.services import Services
from app.domain.model.scope import Permission


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool[Arguments: BaseModel]:
    name: str
    description: str
    permission: Permission
    arguments: type[Arguments]
    call: Callable[[Services, Caller, Arguments], Awaitable[BaseModel]]
