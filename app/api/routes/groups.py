"""A group as a whole."""

from fastapi import APIRouter

from app.api.guards import AdminScope, AnyCaller, ReadScope
from app.api.schemas.groups import Group, GroupName, GroupPage
from app.api.uses import PageParameters, UsesEraser, UsesRecordReader

router = APIRouter(prefix="/v1", tags=["groups"])


@router.get("/group")
async def get_group(scope: ReadScope, reader: UsesRecordReader) -> Group:
    """Counts what the group holds."""
    return Group.of(await reader.summary(scope))


@router.delete("/group", status_code=204)
async def delete_group(scope: AdminScope, eraser: UsesEraser) -> None:
    """Erases everything in the group, its pending jobs too."""
    await eraser.delete_group(scope)


@router.get("/groups")
async def list_groups(query: PageParameters, caller: AnyCaller, reader: UsesRecordReader) -> GroupPage:
    """Lists the groups that the credential names, and those under its prefixes that hold something."""
    page = await reader.group_ids(caller.credential, query.limit, query.cursor)
    return GroupPage(items=[GroupName(group_id=name) for name in page.items], next_cursor=page.next_cursor)
