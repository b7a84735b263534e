"""These routes act on a group as a whole."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Response

from app.access.policies import Policies
from app.access.scopes import Caller
from app.api.following import Wait, follow
from app.api.guards import AdminScope, AnyCaller, ReadOrAdminScope, ReadScope, WriteScope
from app.api.schemas.forgetting import ForgetInput, ForgetResult
from app.api.schemas.groups import Group, GroupName, GroupPage, GroupPolicy, GroupPolicyInput
from app.api.uses import PageParameters, UsesEraser, UsesJobTracker, UsesRecordReader, service
from app.ingest.forget_jobs import ForgetJobs
from app.store.keyspace.request_counts import RequestCounts

router = APIRouter(prefix="/v1", tags=["groups"])
_UsesPolicies = Annotated[Policies, service(Policies)]
_NOTHING_PENDING = "A dry run, no match, or with `wait`: the job is done or has failed."


@router.get("/group")
async def get_group(
    scope: ReadScope, reader: UsesRecordReader, requests: Annotated[RequestCounts, service(RequestCounts)]
) -> Group:
    """Counts what the group holds, and the requests that it has had."""
    reads, writes = await requests.of(scope)
    return Group(**asdict(await reader.summary(scope)), read_requests=reads, write_requests=writes)


@router.get("/group/policy")
async def get_group_policy(scope: ReadOrAdminScope, policies: _UsesPolicies) -> GroupPolicy:
    """Reads the group's quota, retention and redaction."""
    return GroupPolicy.of_policy(await policies.in_force(scope))


@router.put("/group/policy")
async def put_group_policy(body: GroupPolicyInput, scope: AdminScope, policies: _UsesPolicies) -> GroupPolicy:
    """Replaces the group's whole policy. A retention also applies to what is stored already."""
    return GroupPolicy.of_policy(await policies.replace(scope, body.to_policy()))


@router.post(
    "/forget", status_code=202, responses={200: {"model": ForgetResult, "description": _NOTHING_PENDING}}
)
async def forget(
    body: ForgetInput,
    scope: WriteScope,
    forgetter: Annotated[ForgetJobs, service(ForgetJobs)],
    tracker: UsesJobTracker,
    response: Response,
    wait: Wait = False,
) -> ForgetResult:
    """Erases the matching episodes and answer sessions, and the facts that only those episodes supported."""
    selection = body.to_selection(Caller(scope.credential).user_id(body.user_id))
    found = await forgetter.forget(scope, selection, dry_run=body.dry_run)
    response.status_code = 200
    job = None if found.job is None else (await follow(tracker, scope, [found.job], response, wait))[0]
    return ForgetResult(episode_count=found.episode_count, fact_count=found.fact_count, job=job)


@router.delete("/group", status_code=204)
async def delete_group(scope: AdminScope, eraser: UsesEraser) -> None:
    """Erases everything in the group, its pending jobs too."""
    await eraser.delete_group(scope)


@router.get("/groups")
async def list_groups(query: PageParameters, caller: AnyCaller, reader: UsesRecordReader) -> GroupPage:
    """Lists the groups that the credential names, and those under its prefixes that hold something."""
    page = await reader.group_ids(caller.credential, query.limit, query.cursor)
    return GroupPage(items=[GroupName(group_id=name) for name in page.items], next_cursor=page.next_cursor)
