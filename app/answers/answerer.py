"""Answers a question from memory, and keeps the turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from app.answers import follow_ups
from app.answers.chains import SEEDS, ChainSearch
from app.answers.floor import Floor
from app.answers.follow_ups import Resolution
from app.answers.grounds import gather
from app.answers.group_reader import GroupReader
from app.answers.sessions import session_owner
from app.answers.writers import NOTHING_RELEVANT, ModelWriter, Wording, by_quotation
from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import new_uuid
from app.domain.model.scope import Scope
from app.domain.model.sessions import QueryType, Turn
from app.domain.rules.ordering import approved_first
from app.extraction.redaction import redacted
from app.retrieval.matches import Claim
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.borrowers import Borrowers
from app.store.keyspace.sessions import TurnStore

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
class Answer:
    turn: Turn
    rules_omitted: int


@dataclass(frozen=True, slots=True)
class Answerer:
    groups: Groups
    retriever: Retriever
    turns: TurnStore
    borrowers: Borrowers
    writer: ModelWriter | None
    floor: Floor

    async def answer(self, scopes: Sequence[Scope], request: AnswerRequest) -> Answer:
        """Answer from all the groups. The first one keeps the session."""
        graphs = await self.groups.open_all(scopes)
        policies = {graph.policy for graph in graphs}
        if len(graphs) < len(scopes):  # A group that holds nothing yet has the default.
            policies.add(self.groups.default_policy)
        for policy in policies:
            request = replace(request, query=redacted(policy, request.query))
        if request.session_id is None:
            return await self._answer(graphs, request, [])
        owner = session_owner(scopes[0], request.user_id, graphs)
        lenders = [graph for graph in graphs if graph is not owner.graph]
        for lender in lenders:
            await self.borrowers.note(lender.scope, owner.scope)
        history = await self.turns.history(owner, request.session_id, _RECENT_TURNS)
        answer = await self._answer(graphs, request, history.turns)
        # A lender's epoch stands for all of it, so deleting that group erases the turn too.
        sources = (*answer.turn.sources, *(lender.state.epoch for lender in lenders))
        await self.turns.append(owner, request.session_id, replace(answer.turn, sources=sources), history)
        return answer

    async def _answer(
        self, graphs: Sequence[GroupGraph], request: AnswerRequest, earlier: Sequence[Turn]
    ) -> Answer:
        now = utc_now()
        if not graphs:
            return Answer(_as_turn(request, Wording(NOTHING_RELEVANT), None, now), 0)
        reader = GroupReader(self.retriever, graphs, request.wanted, now)
        resolution = await follow_ups.resolve(reader, request.query, earlier)
        hits, omitted = await reader.search(resolution.question.query, SEEDS)
        grounds = await gather(ChainSearch(reader, resolution.question, self.floor), request.query_type, hits)
        if self.writer is None or not grounds:
            wording = by_quotation(grounds)
        else:
            wording = await self.writer.write(request.query, resolution.question, grounds, earlier, now)
        guaranteed = {hit.fact.uuid for hit in hits if hit.match.claim is Claim.GUARANTEED}
        omitted += len(guaranteed.difference(*(ground.sources for ground in wording.seen)))
        return Answer(_as_turn(request, wording, resolution, now), omitted)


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
    best = sorted(
        (g for g in wording.seen if g.among_best and not g.is_standing), key=lambda g: g.fact.approved
    )
    found = [uuid for ground in best for uuid in ground.fact.endpoint_uuids if uuid not in named]
    # "Who is Dana?" asks for nobody new.
    asks_who = _WHO.match(question.text) and question.terms > question.name_terms
    return tuple(dict.fromkeys([*found[:1], *named, *found] if asks_who else [*named, *found]))[:_MAX_FOCUS]
