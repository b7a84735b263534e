"""How extraction by a model fails."""

from app.domain.errors import ProviderUnavailable
from app.domain.proposal import ModelUsage


class ExtractionFailed(ProviderUnavailable):
    """Carries what the attempt cost, so that a failed job can report it too."""

    def __init__(self, detail: str, usage: ModelUsage, *, retry_after_seconds: int | None = None) -> None:
        super().__init__(detail, retry_after_seconds=retry_after_seconds)
        self.usage = usage
