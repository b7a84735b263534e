"""One prompt from every tier of memory, under one budget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from app.answers import follow_ups
from app.answers.budget import Counter, Section, fit
from app.answers.communities import matching_communities
from app.answers.floor import Floor
from app.answers.group_reader import GroupReader
from app.answers.quoting import MAX_TURN_CHARS, episode_line, fact_line, summary_line, turn_line
from app.answers.sessions import session_owner
from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import EpisodeKind
from app.domain.model.scope import Scope
from app.domain.model.sessions import Turn
from app.retrieval.matches import DEFAULT_RULE_PLACES, Claim, Match, count_of, newer_first, within_limit
from app.retrieval.query import Query
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.sessions import Owner, TurnStore
from app.store.records import episodes
from app.text.excerpts import shortened

_MAX_RULES = 100
_MAX_FACTS = 30
_MAX_TURNS = 12
_MAX_ENTITIES = 8
_MAX_COMMUNITIES = 3


class Tier(StrEnum):
    """A section of the context, in the order of the prompt."""

    APPROVED_RULES = "approved_rules"
    RECENT_TURNS = "recent_turns"
    FACTS = "facts"
    ENTITY_SUMMARIES = "entity_summaries"
    COMMUNITY_SUMMARIES = "community_summaries"


# Rules may take the whole budget. What a later tier leaves of its share goes to the others in order.
_LAYOUT = {
    Tier.APPROVED_RULES: Section("Approved rules:", ()),
    Tier.RECENT_TURNS: Section("Recent turns:", (), 0.3, reversed=True),
    Tier.FACTS: Section("Facts:", (), 0.5),
    Tier.ENTITY_SUMMARIES: Section("Entity summaries:", (), 0.1),
    Tier.COMMUNITY_SUMMARIES: Section("Community summaries:", (), 0.1),
}


class _Entry(NamedTuple):
    uuid: str
    line: str
    is_guaranteed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextRequest:
    query: str
    token_budget: int
    wanted: SearchFilter
    user_id: str | None
    session_id: str | None


@dataclass(frozen=True, slots=True)
class FilledSection:
    name: Tier
    token_count: int
    uuids: list[str]


@dataclass(frozen=True, slots=True)
class Context:
    system_prompt: str
    token_count: int
    sections: list[FilledSection]
    rules_omitted: int


@dataclass(frozen=True, slots=True)
class ContextBuilder:
    groups: Groups
    retriever: Retriever
    turns: TurnStore
    counter: Counter
    floor: Floor

    async def build(self, scopes: Sequence[Scope], request: ContextRequest) -> Context:
        """Build the prompt from all the groups. The recent turns come from the first."""
        graphs = await self.groups.open_all(scopes)
        owner = session_owner(scopes[0], request.user_id, graphs)
        entries, guaranteed = await self._entries(owner, graphs, request)
        sections = [replace(_LAYOUT[tier], lines=[e.line for e in entries.get(tier, ())]) for tier in Tier]
        prompt = await asyncio.to_thread(fit, sections, request.token_budget, self.counter)
        filled = [
            FilledSection(tier, part.token_count, [entries[tier][index].uuid for index in part.kept])
            for tier, part in zip(Tier, prompt.parts, strict=True)
            if part.kept
        ]
        shown = sum(entries[Tier.APPROVED_RULES][index].is_guaranteed for index in prompt.parts[0].kept)
        return Context(prompt.text, prompt.token_count, filled, guaranteed - shown)

    async def _entries(
        self, owner: Owner, graphs: Sequence[GroupGraph], request: ContextRequest
    ) -> tuple[dict[Tier, list[_Entry]], int]:
        """Return the lines of each tier, and how many rules are pinned or bound to the query."""
        turns = []
        if request.session_id is not None:
            turns = (await self.turns.history(owner, request.session_id, _MAX_TURNS)).turns
        entries = {Tier.RECENT_TURNS: await _recent(owner, request, turns)}
        if not graphs:
            return entries, 0
        now = utc_now()
        reader = GroupReader(self.retriever, graphs, replace(request.wanted, as_of=now), now)
        text = (
            (await follow_ups.resolve(reader, request.query, turns)).question.text if turns else request.query
        )
        query, found = await self.retriever.find(graphs, text, _MAX_FACTS, reader.wanted)
        matches = newer_first(match for match in found if self.floor.admits(match, query.scale))
        return entries | await self._from_graph(reader, query, matches), count_of(matches, Claim.GUARANTEED)

    async def _from_graph(
        self, reader: GroupReader, query: Query, matches: list[Match]
    ) -> dict[Tier, list[_Entry]]:
        graphs, wanted = reader.graphs, reader.wanted
        max_rules = wanted.max_rules
        if max_rules is None and count_of(matches, Claim.NOTE):  # A spare rule would take a fact's tokens.
            max_rules = max(DEFAULT_RULE_PLACES, count_of(matches, Claim.ASKED_FOR))
        chosen = within_limit(matches, _MAX_RULES + _MAX_FACTS, max_rules)
        chosen.sort(key=lambda match: match.claim is not Claim.GUARANTEED)
        hits = await self.retriever.load(chosen, query, _MAX_RULES + _MAX_FACTS, wanted)
        lines = [
            (
                h.fact.approved,
                _Entry(h.fact.uuid, fact_line(h.fact, reader.now), h.match.claim is Claim.GUARANTEED),
            )
            for h in hits
        ]
        near = await self.retriever.entities(graphs, query, 3 * _MAX_ENTITIES, wanted, hits[:_MAX_FACTS])
        # A summary may draw on facts that the filter leaves out.
        summarised = [hit.entity for hit in near if hit.entity.summary and not wanted.narrows_by_origin][
            :_MAX_ENTITIES
        ]
        clusters = await matching_communities(graphs, query, _MAX_COMMUNITIES, wanted)
        return {
            Tier.APPROVED_RULES: [entry for approved, entry in lines if approved],
            Tier.FACTS: [entry for approved, entry in lines if not approved][:_MAX_FACTS],
            Tier.ENTITY_SUMMARIES: [_Entry(e.uuid, summary_line(e.name, e.summary)) for e in summarised],
            Tier.COMMUNITY_SUMMARIES: [_Entry(c.uuid, summary_line(c.name, c.summary)) for c in clusters],
        }


async def _recent(owner: Owner, request: ContextRequest, turns: Sequence[Turn]) -> list[_Entry]:
    """The session's answers and messages, newest first."""
    timed: list[tuple[datetime, _Entry]] = [(t.created_at, _Entry(t.uuid, turn_line(t))) for t in turns]
    if owner.graph is not None and request.session_id is not None:
        messages = await episodes.latest_in_session(
            owner.graph, request.session_id, _MAX_TURNS, kind=EpisodeKind.MESSAGE
        )
        timed += [
            (e.created_at, _Entry(e.uuid, episode_line(e, shortened(e.content, MAX_TURN_CHARS))))
            for e in messages
            if e.user_id in (None, owner.user_id) or owner.user_id is None
        ]
    return [entry for _, entry in sorted(timed, key=lambda item: item[0])][::-1][:_MAX_TURNS]
