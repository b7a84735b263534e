"""The extractor that needs no language model."""

import asyncio

from app.domain.model.proposal import Proposal
from app.domain.model.records import Episode, EpisodeKind
from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.json_facts import json_facts
from app.extraction.builtin.json_tree import parse_json
from app.extraction.builtin.prose import prose_facts
from app.extraction.extractor import ExtractionContext


class BuiltinExtractor:
    uses_model = False

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        return await asyncio.to_thread(extract, episode, context.vocabulary)


def extract(episode: Episode, vocabulary: Vocabulary) -> Proposal:
    """Depends only on its arguments, and is safe to call from any thread."""
    if episode.kind is EpisodeKind.JSON and (root := parse_json(episode.content)):
        return Proposal(tuple(json_facts(root, episode, vocabulary)))
    return Proposal(tuple(prose_facts(episode, vocabulary)))
