"""This mode runs Graphiti's steps: extract, identify entities, compare facts and summarise."""

from dataclasses import replace
from functools import partial

from app.domain.concurrency import run_each
from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Entity
from app.extraction.llm.graphiti.clients import Clients
from app.extraction.llm.graphiti.comparison import compared
from app.extraction.llm.graphiti.endpoints import with_endpoints
from app.extraction.llm.graphiti.identity import identify_endpoints
from app.extraction.llm.graphiti.reading import read_chunk
from app.extraction.llm.graphiti.summaries import with_summaries
from app.extraction.llm.grounding.judge import Judge
from app.extraction.llm.mode import Assignment
from app.extraction.llm.prompts import DATA_NOTE
from app.providers.embedder import Embedder
from app.providers.llm.model import LanguageModel
from app.text.names import name_key


class GraphitiMode:
    # The facts of this much text fit the default limit on a reply.
    chunk_chars = 2500

    def __init__(self, model: LanguageModel, embedder: Embedder) -> None:
        self._model = model
        self._embedder = embedder

    async def facts(self, assignment: Assignment) -> list[ProposedFact]:
        episode, context = assignment.episode, assignment.context
        clients = Clients(
            self._model.graphiti_client(assignment.meter, DATA_NOTE), self._embedder, context.memory
        )
        at_once = self._model.config.max_concurrency
        stored: dict[str, Entity] = {}

        async def resolved_facts(judge: Judge) -> list[ProposedFact]:
            facts = await read_chunk(clients, episode, context.vocabulary, judge)
            identities = await identify_endpoints(clients, episode, judge, facts)
            # Two users are two people, however alike a model finds their names.
            for said in (passage.block.context for passage in judge.chunk.passages):
                if said.speaker_name != said.speaker:
                    identities.pop(name_key(said.speaker_name or ""), None)
            stored.update((entity.uuid, entity) for entity in identities.values())
            identified = with_endpoints(facts, partial(_identified, identities))
            verdicts = await run_each(partial(compared, clients, episode, judge), identified, at_once)
            return [fact for fact in verdicts if fact]

        by_chunk = await run_each(resolved_facts, assignment.judges, at_once)
        facts = [fact for chunk_facts in by_chunk for fact in chunk_facts]
        if not facts:
            return []
        # Once for the whole episode, or each chunk's summary would replace the one before.
        return await with_summaries(clients, episode, assignment.judges[-1], facts, stored)


def _identified(identities: dict[str, Entity], endpoint: ProposedEntity) -> ProposedEntity:
    entity = identities.get(name_key(endpoint.name))
    return replace(endpoint, same_as_uuid=entity.uuid) if entity else endpoint
