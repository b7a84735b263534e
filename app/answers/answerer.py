"""Answers a question from memory, and keeps the turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.answers import follow_ups
from app.answers.chains import ChainSearch
from app.answers.follow_ups import Resolution
from app.answers.grounds import gather
from app.answers.reading import Reading
from app.answers.writers import NOTHING_RELEVANT, ModelWriter, Wording, by_quotation
from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import new_uuid
from app.domain.model.scope import Scope
from app.domain.model.sessions import QueryType, Turn
from app.domain.rules.ordering import approved_first
from app.providers.embedder import Embedder
from app.retrieval.retriever import Retriever
from app.store.graph.groups import Groups
from app.store.keyspace.sessions import Owner, TurnStore

_RECENT_TURNS = 6
_MAX_FOCUS = 6
_WHO = re.compile(r"\s*who(?:m|se|ever)?\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerRequest:
    query: str
    query_type: QueryType
    wanted: SearchFilter
    user_id: str | None
    session_id: str | None


@dataclass(frozen=True, slots=True)
class Answerer:
    groups: Groups
    retriever: Retriever
    embedder: Embedder
    turns: TurnStore
    writer: ModelWriter | None
    min_similarity: float

    async def answer(self, scope: Scope, request: AnswerRequest) -> Turn:
        owner = Owner(scope, request.user_id, await self.groups.open(scope))
        if request.session_id is None:
            return await self._turn(owner, request, [])
        history = await self.turns.history(owner, request.session_id, _RECENT_TURNS)
        turn = await self._turn(owner, request, history.turns)
        await self.turns.append(owner, request.session_id, turn, history)
        return turn

    async def _turn(self, owner: Owner, request: AnswerRequest, earlier: Sequence[Turn]) -> Turn:
        now = utc_now()
        if owner.graph is None:
            return _as_turn(request, Wording(NOTHING_RELEVANT), None, now)
        reading = Reading(self.retriever, owner.graph, request.wanted, now)
        resolution = await follow_ups.resolve(reading, request.query, earlier)
        search = ChainSearch(reading, resolution.question, self.embedder, self.min_similarity)
        grounds = await gather(search, request.query_type)
        if self.writer is None or not grounds:
            return _as_turn(request, by_quotation(grounds), resolution, now)
        wording = await self.writer.write(request.query, resolution.question, grounds, earlier, now)
        return _as_turn(request, wording, resolution, now)


def _as_turn(request: AnswerRequest, wording: Wording, resolution: Resolution | None, now: datetime) -> Turn:
    cited = approved_first(wording.cited, lambda ground: ground.fact)
    referents = {} if resolution is None else resolution.referents
    return Turn(
        uuid=new_uuid(),
        query=request.query,
        query_type=request.query_type,
        answer=wording.text,
        citations=tuple(dict.fromkeys(ground.citation for ground in cited)),
        generated=wording.generated,
        created_at=now,
        sources=tuple(dict.fromkeys(uuid for ground in wording.seen for uuid in ground.sources)),
        focus=() if resolution is None else _focus(resolution, wording),
        referents={kind: entity.uuid for kind, entity in referents.items()},
    )


def _focus(resolution: Resolution, wording: Wording) -> tuple[str, ...]:
    """Whom the question named, then whom the answer brought in. After "Who…?" it is the other way round."""
    question = resolution.question
    named = [entity.uuid for entity in (*filter(None, [question.about]), *question.named)]
    best = sorted((ground for ground in wording.seen if ground.among_best), key=lambda g: g.fact.approved)
    found = [uuid for ground in best for uuid in ground.fact.end_uuids if uuid not in named]
    # "Who is Dana?" asks for nobody new.
    asks_who = _WHO.match(question.text) and question.terms > question.name_terms
    return tuple(dict.fromkeys([*found[:1], *named, *found] if asks_who else [*named, *found]))[:_MAX_FOCUS]
