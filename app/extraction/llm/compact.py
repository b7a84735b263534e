"""This mode suits small local models: it makes one short call for each few sentences."""

import asyncio

from app.domain.concurrency import run_each
from app.domain.model.proposal import ProposedFact
from app.extraction.llm.grounding.judge import Claim, Judge
from app.extraction.llm.mode import Assignment
from app.extraction.llm.prompts import COMPACT_SYSTEM, PassageFacts, compact_question
from app.providers.llm.model import LanguageModel

_MAX_REPLY_TOKENS = 500


class CompactMode:
    chunk_chars = 400

    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    async def facts(self, assignment: Assignment) -> list[ProposedFact]:
        async def read(judge: Judge) -> list[ProposedFact]:
            question = compact_question(judge.chunk, assignment.context.vocabulary)
            reply = await self._model.ask(
                COMPACT_SYSTEM, question, PassageFacts, max_tokens=_MAX_REPLY_TOKENS, meter=assignment.meter
            )
            claims = [Claim(fact.subject, fact.relation, fact.object) for fact in reply.facts]
            return await asyncio.to_thread(judge.facts, claims)

        by_chunk = await run_each(read, assignment.judges, self._model.config.max_concurrency)
        return [fact for facts in by_chunk for fact in facts]
