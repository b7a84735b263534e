"""A group as a whole."""

from fastapi import APIRouter

from app.api.guards import AdminScope, AnyCaller, ReadScope
from app.api.schemas.groups import Group, GroupName, GroupPage
from app.api.uses import PageParameters, UsesBrowser, UsesEraser

router = APIRouter(prefix="/v1", tags=["groups"])


@router.get("/group")
async def get_group(scope: ReadScope, browser: UsesBrowser) -> Group:
    """Counts what the group holds."""
    return Group.of(await browser.summary(scope))


@router.delete("/group", status_code=204)
async def delete_group(scope: AdminScope, eraser: UsesEraser) -> None:
    """Erases everything in the group, its pending jobs too."""
    await eraser.delete_group(scope)


@router.get("/groups")
async def list_groups(query: PageParameters, caller: AnyCaller, browser: UsesBrowser) -> GroupPage:
    """Lists the groups that the credential names or, for `*`, all that hold something."""
    page = await browser.group_ids(caller.credential, query.limit, query.cursor)
    return GroupPage(items=[GroupName(group_id=name) for name in page.items], next_cursor=page.next_cursor)
