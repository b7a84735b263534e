"""This extractor asks a language model, and keeps what the episode supports."""

import asyncio
from typing import Literal

from app.domain.model.proposal import Proposal
from app.domain.model.records import Episode
from app.extraction.blocks.block import Block
from app.extraction.blocks.known import new_blocks
from app.extraction.extractor import ExtractionContext, Extractor
from app.extraction.llm.chunks import split
from app.extraction.llm.compact import CompactMode
from app.extraction.llm.errors import metered
from app.extraction.llm.grounding.coverage import with_gaps_filled
from app.extraction.llm.grounding.judge import Judge
from app.extraction.llm.grounding.rejections import without_borrowed_text
from app.extraction.llm.mode import Assignment, Mode
from app.providers.embedder import Embedder
from app.providers.llm.model import LanguageModel

_EARLIER_EPISODES = 3


def llm_extractor(
    mode: Literal["graphiti", "compact"], model: LanguageModel, embedder: Embedder, fallback: Extractor
) -> Extractor:
    if mode == "compact":
        return LlmExtractor(CompactMode(model), fallback)
    from app.extraction.llm.graphiti.mode import GraphitiMode  # Graphiti is slow to import.

    return LlmExtractor(GraphitiMode(model, embedder), fallback)


class LlmExtractor:
    uses_model = True

    def __init__(self, mode: Mode, fallback: Extractor) -> None:
        self._mode = mode
        self._fallback = fallback

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        """Raises `ExtractionFailed` when a provider fails."""
        by_rules = await self._fallback.propose(episode, context)
        earlier = await context.memory.earlier_episodes(episode, _EARLIER_EPISODES)
        blocks = await new_blocks(episode, context)
        judges = await asyncio.to_thread(self._judges, episode, blocks, earlier, context, by_rules)
        with metered() as meter:
            kept = await self._mode.facts(Assignment(episode, context, judges, meter))
        passages = [passage for judge in judges for passage in judge.chunk.passages]
        facts = await asyncio.to_thread(with_gaps_filled, kept, by_rules.facts, passages)
        refused = [rejection for judge in judges for rejection in judge.rejected]
        rejected = await asyncio.to_thread(without_borrowed_text, refused, episode, earlier)
        return Proposal(facts, rejected, meter.usage)

    def _judges(
        self,
        episode: Episode,
        blocks: list[Block],
        earlier: list[Episode],
        context: ExtractionContext,
        by_rules: Proposal,
    ) -> list[Judge]:
        chunks = split(blocks, earlier, self._mode.chunk_chars)
        return [Judge(chunk, episode.local_time, context.vocabulary, by_rules.facts) for chunk in chunks]
