"""This module says how extraction by a model fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.domain.model.errors import ProviderUnavailable
from app.domain.model.proposal import ModelUsage
from app.providers.llm.usage import UsageMeter


class ExtractionFailed(ProviderUnavailable):
    """Carries what the attempt cost, so that a failed job can report it too."""

    def __init__(self, detail: str, usage: ModelUsage, *, retry_after_seconds: int | None = None) -> None:
        super().__init__(detail, retry_after_seconds=retry_after_seconds)
        self.usage = usage


@contextmanager
def metered() -> Iterator[UsageMeter]:
    """A meter for one job's calls. A provider's failure becomes `ExtractionFailed`, with their cost."""
    meter = UsageMeter()
    try:
        yield meter
    except ProviderUnavailable as error:
        raise ExtractionFailed(
            error.detail, meter.usage, retry_after_seconds=error.retry_after_seconds
        ) from None
