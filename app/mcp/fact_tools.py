"""These tools let a model correct and forget facts, and propose rules, within its key's authority."""

from typing import Any, Self

from fastapi import Response
from pydantic import model_validator

from app.access.scopes import Caller
from app.api.routes import episodes
from app.api.schemas.common import AppliesTo, Content, Input, Moment, Note, Reply, Tags, Uuid
from app.api.schemas.episodes import EpisodeInput
from app.api.schemas.jobs import Job
from app.api.schemas.records import Fact
from app.api.services import Services
from app.curation.curator import Curator
from app.curation.eraser import Eraser
from app.domain.model.scope import Permission
from app.domain.rules.revision import Revision
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.mcp.tool import Tool
from app.store.redis.capacity import using_reserve


class CorrectFactInput(Input):
    fact_uuid: Uuid
    content: Content | None = None
    """The whole corrected sentence, with full names."""
    valid_at: Moment | None = None
    """When the corrected sentence began to hold. Defaults to now."""
    invalid_at: Moment | None = None
    """When the fact stopped, or will stop, holding."""
    # Models send null for what they mean to leave out, so null cannot undo an ending as it does in PATCH.
    still_holds: bool = False
    """True if the fact was wrongly ended, or wrongly marked `outdated_by` another."""
    reason: Note | None = None
    """Who said so, for the fact's history."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.to_revision() == Revision():
            raise ValueError("give content, valid_at, invalid_at or still_holds")
        return self

    def to_revision(self) -> Revision:
        return Revision(
            content=self.content,
            valid_at=self.valid_at,
            invalid_at=self.invalid_at,
            clears_end=self.still_holds and self.invalid_at is None,
            clears_outdated_by=self.still_holds,
        )


class ForgetFactInput(Input):
    fact_uuid: Uuid
    reopen: bool = False
    """True if the fact was a mistake, so that the facts which it replaced hold again."""
    reason: Note | None = None


class ForgottenFacts(Reply):
    fact_uuids: list[str]


class ProposeRuleInput(Input):
    content: Content
    """One rule, worded so that it can be followed without this conversation."""
    applies_to: AppliesTo | None = None
    """The names that the rule is about, if it holds only for them."""
    tags: Tags | None = None
    source_description: Note | None = None
    """Why you propose it, for the reviewer."""


async def _correct(services: Services, caller: Caller, body: CorrectFactInput) -> Fact:
    scope = caller.scope(Permission.WRITE)
    return Fact.of(
        await services[Curator].revise(scope, body.fact_uuid, body.to_revision(), body.reason, None)
    )


async def _forget(services: Services, caller: Caller, body: ForgetFactInput) -> ForgottenFacts:
    scope = caller.scope(Permission.WRITE)
    with using_reserve():
        uuids = await services[Eraser].delete_fact(scope, body.fact_uuid, body.reason, reopen=body.reopen)
    return ForgottenFacts(fact_uuids=uuids)


async def _propose(services: Services, caller: Caller, body: ProposeRuleInput) -> Job:
    scope, intake, tracker = caller.scope(Permission.WRITE), services[Intake], services[JobTracker]
    episode = EpisodeInput(**body.model_dump(), propose=True)
    return await episodes.create_episode(episode, scope, intake, tracker, Response(), wait=True)


FACT_TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="correct_longterm_memory",
        description=(
            "Correct one stored fact, when you are told that it is wrong or out of date. Find its uuid with "
            "search_memory first. New `content` ends the fact and returns its successor; the old one stays "
            "as history. `invalid_at` alone ends it with no successor. `forbidden` means that the fact "
            "outranks you: tell the user, and do not store a contradiction instead."
        ),
        permission=Permission.WRITE,
        arguments=CorrectFactInput,
        call=_correct,
    ),
    Tool(
        name="forget_longterm_memory",
        description=(
            "Erase one stored fact for good, with the other facts of its sentence. Call it only when you are "
            "asked to forget something; if it has merely changed, use correct_longterm_memory. Find its uuid "
            "with search_memory first. The episode that it came from keeps its text."
        ),
        permission=Permission.WRITE,
        arguments=ForgetFactInput,
        call=_forget,
    ),
    Tool(
        name="propose_longterm_memory_rule",
        description=(
            "Offer a standing instruction, such as 'Invoices from Acme need a purchase order', for a person "
            "to approve. It is stored word for word with `proposed: true`, and binds nobody until then."
        ),
        permission=Permission.WRITE,
        arguments=ProposeRuleInput,
        call=_propose,
    ),
)
