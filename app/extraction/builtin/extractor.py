"""This extractor works by rules, and needs no language model."""

import asyncio
from collections.abc import Sequence

import regex

from app.domain.model.proposal import Proposal
from app.domain.model.records import Episode
from app.domain.model.vocabulary import Vocabulary
from app.extraction.blocks.block import Block, RecordBlock, TextBlock
from app.extraction.blocks.cutting import cut
from app.extraction.blocks.known import new_blocks
from app.extraction.builtin.prose import prose_facts
from app.extraction.builtin.record_facts import code_fact, record_facts
from app.extraction.extractor import ExtractionContext

_EARLIER_TURNS = 3
_SENTENCES_PER_EARLIER_TURN = 6
_MAX_EARLIER_TURN_CHARS = 10_000
_THIRD_PERSON = regex.compile(r"\b(?:he|him|his|she|her)\b", regex.IGNORECASE)


class BuiltinExtractor:
    uses_model = False

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        blocks = await new_blocks(episode, context)
        earlier: list[Episode] = []
        if episode.session_id and (episode.speaker or episode.role) and _THIRD_PERSON.search(episode.content):
            earlier = await context.memory.earlier_episodes(episode, _EARLIER_TURNS)
        return await asyncio.to_thread(extract, episode, context.vocabulary, blocks, earlier)


def extract(
    episode: Episode,
    vocabulary: Vocabulary,
    blocks: Sequence[Block] | None = None,
    earlier: Sequence[Episode] = (),
) -> Proposal:
    """Make facts of the blocks, which default to all of the episode's. This is safe in any thread."""
    blocks = cut(episode) if blocks is None else blocks
    now = episode.local_time
    heard = [
        sentence
        for turn in earlier
        if len(turn.content) <= _MAX_EARLIER_TURN_CHARS
        for sentence in _sentences(cut(turn))[-_SENTENCES_PER_EARLIER_TURN:]
        if sentence.context.is_chat and not sentence.context.quoted
    ]
    facts = prose_facts(_sentences(blocks), heard, now, vocabulary)
    for block in blocks:
        if isinstance(block, RecordBlock):
            facts += record_facts(block, now, vocabulary)
        elif block.is_code:
            facts.append(code_fact(block))
    return Proposal(tuple(sorted(facts, key=lambda fact: fact.start)))


def _sentences(blocks: Sequence[Block]) -> list[TextBlock]:
    return [block for block in blocks if isinstance(block, TextBlock) and not block.is_code]
