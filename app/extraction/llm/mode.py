"""This module holds what the two ways of asking a model have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from app.domain.model.proposal import ProposedFact
from app.domain.model.records import Episode
from app.extraction.extractor import ExtractionContext
from app.extraction.llm.grounding.judge import Judge
from app.providers.llm.usage import UsageMeter


@dataclass(frozen=True, slots=True)
class Assignment:
    episode: Episode
    context: ExtractionContext
    judges: Sequence[Judge]  # One for each chunk, in order.
    meter: UsageMeter


class Mode(Protocol):
    chunk_chars: int

    async def facts(self, assignment: Assignment) -> list[ProposedFact]:
        """The grounded facts. What was refused is left with the judges."""
