"""Tags as replies."""

from app.api.schemas.common import PageOf, Reply


class TagUse(Reply):
    """A tag, and how many records carry it."""

    uuid: str
    name: str
    episode_count: int
    entity_count: int
    fact_count: int


class TagPage(PageOf[TagUse]):
    """By name."""
