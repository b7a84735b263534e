"""Communities as replies."""

from app.api.schemas.common import PageOf, Reply


class Community(Reply):
    """Entities that are more closely linked to each other than to the rest."""

    uuid: str
    group_id: str
    name: str
    summary: str
    """Drawn from its central facts. A summary is never approved."""
    member_count: int


class CommunityPage(PageOf[Community]):
    """Largest first, as they were built."""
