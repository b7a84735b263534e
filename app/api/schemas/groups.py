"""Groups as replies."""

from app.api.schemas.common import PageOf, Reply


class Group(Reply):
    group_id: str
    entity_count: int
    fact_count: int
    episode_count: int
    pending_jobs: int
    failed_jobs: int


class GroupName(Reply):
    group_id: str


class GroupPage(PageOf[GroupName]):
    """In order of their ids."""
