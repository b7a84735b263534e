"""This module reads blocks against what memory already holds, such as the mails that a reply quotes."""

import asyncio
from collections.abc import Iterable

import regex

from app.domain.model.records import Episode
from app.extraction.blocks.block import Block, TextBlock
from app.extraction.blocks.cutting import cut
from app.extraction.blocks.relatives import with_relative_named
from app.extraction.blocks.wording import split_label
from app.extraction.extractor import ExtractionContext

_CANDIDATES = 8
# Past this many look-ups for one episode, quoted sentences count as new.
_MAX_LOOKUPS = 200
# A stored fact may lack these, since clauses are stored apart and pronouns are replaced.
_REWORDED = frozenset(("and", "but", "he", "she", "it", "they"))
_WORD = regex.compile(r"\w+")
_INSERTED_NAME = regex.compile(r"\[[^\[\]]*\]")


async def new_blocks(episode: Episode, context: ExtractionContext) -> list[Block]:
    """Cut the episode, and return its blocks less the quoted sentences that are already known."""
    kept: list[Block] = []
    lookups = 0
    for block in await asyncio.to_thread(cut, episode):
        if isinstance(block, TextBlock):
            first_said_in = context.sentences.setdefault(block.text.casefold(), episode.uuid)
            if block.context.quoted and not block.is_code:
                if first_said_in != episode.uuid:
                    continue
                lookups += 1
                if lookups <= _MAX_LOOKUPS:
                    facts = await context.memory.facts_about((), block.text, _CANDIDATES)
                    if _is_said_by(block.text, (fact.fact for fact in facts)):
                        continue
            block = await with_relative_named(block, episode, context)
        kept.append(block)
    return kept


def _is_said_by(sentence: str, texts: Iterable[str]) -> bool:
    """Tell whether facts that hold no other words hold all of the sentence's."""
    said = _words(sentence)
    bodies = (_words(body) for text in texts for body in (text, split_label(text)[1]))
    parts = [body for body in bodies if body <= said]
    return bool(parts) and said <= _REWORDED.union(*parts)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_INSERTED_NAME.sub("", text).casefold()))
