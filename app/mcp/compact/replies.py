"""This module runs a tool, and gives its reply in the compact form."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, Field

from app.api.schemas.answers import AnswerResult
from app.api.schemas.common import Input
from app.api.schemas.explore_replies import (
    BatchSearchResult,
    EvidenceResult,
    Expansion,
    StructureResult,
    Subgraph,
)
from app.api.schemas.jobs import Job
from app.api.schemas.recall import RecallResult
from app.api.schemas.records import Fact
from app.api.schemas.search import FactSearchResult
from app.mcp.compact import facts, graph
from app.mcp.compact.records import Form, Json
from app.mcp.tool import Detail

_SHAPES: dict[type[BaseModel], Callable[[Any, Form], Json]] = {
    Job: facts.stored,
    Fact: facts.corrected,
    FactSearchResult: facts.found,
    RecallResult: facts.found,
    AnswerResult: facts.answered,
    BatchSearchResult: graph.searched,
    Expansion: graph.expanded,
    StructureResult: graph.ranked,
    Subgraph: graph.analysed,
    EvidenceResult: graph.opened,
}


class ReplyOptions(Input):
    """Every tool takes these arguments over MCP, beside those of its route."""

    detail: Detail | None = None
    """Send `compact`, for a short reply. `full` has every field and no bound."""
    max_chars: int = Field(10_000, ge=3_000, le=200_000)
    """The bound of a compact reply."""

    def is_compact(self, default: Detail) -> bool:
        implied = "compact" if "max_chars" in self.model_fields_set else default
        return (self.detail or implied) == "compact"


async def compact_reply(
    call: Callable[[BaseModel], Awaitable[BaseModel]], arguments: BaseModel, max_chars: int
) -> Json:
    form = Form(max_chars, names_groups=len(getattr(arguments, "group_ids", None) or ()) > 1)
    reply = await call(arguments)
    while isinstance(reply, Expansion) and (limit := graph.fitting_limit(reply, form)) < len(reply.edges):
        reply = await call(arguments.model_copy(update={"limit": limit}))
    shape = _SHAPES.get(type(reply))
    return reply.model_dump(mode="json", exclude_none=True) if shape is None else shape(reply, form)
