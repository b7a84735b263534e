"""What an import answers."""

from app.api.schemas.common import Reply


class ImportResult(Reply):
    """What the group now holds."""

    group_id: str
    episode_count: int
    entity_count: int
    fact_count: int
    job_count: int
    reembedded: bool
    """Whether the export came from another embedder, so that its texts were embedded again."""
