"""The extractor that needs no language model."""

import asyncio

from app.domain.proposal import Proposal, ProposedFact
from app.domain.records import Episode
from app.domain.vocabulary import Vocabulary
from app.extraction.builtin.ends import guess_ends
from app.extraction.extractor import ExtractionContext
from app.extraction.sentences import sentence_spans


class BuiltinExtractor:
    uses_model = False

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        return await asyncio.to_thread(extract, episode, context.vocabulary)


def extract(episode: Episode, vocabulary: Vocabulary | None = None) -> Proposal:
    facts = []
    for start, end in sentence_spans(episode.content):
        sentence = episode.content[start:end]
        subject, relation, target = guess_ends(sentence)
        text = f"{episode.speaker}: {sentence}" if episode.speaker else sentence
        facts.append(
            ProposedFact(text=text, subject=subject, relation=relation, object=target, start=start, end=end)
        )
    return Proposal(tuple(facts))
