"""Chains of facts that answer a question together, found by a beam search from the best single facts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from app.answers.floor import Floor
from app.answers.group_reader import GroupReader
from app.answers.question import Question, content_terms
from app.domain.model.records import EntityRef, Fact
from app.domain.model.vectors import Vector
from app.providers.embedder import unit_rows
from app.retrieval.matches import Claim, Hit
from app.retrieval.query import Query, wording_of

_MAX_LENGTH = 3
SEEDS = 20
_BEAM = 4
_BRANCHES = 4
_COVERAGE_WEIGHT = 0.5
# A further fact must add this much to the score to be worth following.
_HOP_COST = 0.03
_SAID_SHARE = 0.5
# An outdated fact falls this far behind its successor: a model is shown it, but it is not quoted.
_OUTDATED_COST = 0.1
# Chains this far below the best of their length are not followed.
_BEAM_MARGIN = 0.25
# The floor rises for a fact with no word of the question, and again if memory knows none of its names.
_DOUBT = 0.12


@dataclass(frozen=True, slots=True)
class Chain:
    """In a chain, each fact shares an entity with the one before."""

    facts: tuple[Fact, ...]
    covered: frozenset[str]  # The question's terms that they have.
    vector: Vector = field(compare=False)  # The sum of their vectors, which stands for their joined text.
    closeness: float
    score: float
    gained: bool = True  # Whether each further fact brought it closer to the question.

    @property
    def uuids(self) -> frozenset[str]:
        return frozenset(fact.uuid for fact in self.facts)


@dataclass(frozen=True, slots=True)
class ChainSearch:
    reader: GroupReader
    question: Question
    floor: Floor

    async def singles(self, searched: Sequence[Hit]) -> list[Chain]:
        """Return the relevant facts among the hits and around the names asked about, best first."""
        question, reader = self.question, self.reader
        hits = list(searched)
        anchors = [entity.uuid for entity in ([question.about] if question.about else question.named)]
        if anchors or any(hit.fact.has_ended(reader.now) for hit in hits):
            more = await reader.nearest(question.query, SEEDS, touching=anchors, any_time=question.looks_back)
            hits += [hit for hit in more if not hit.fact.approved]
        hits = list({hit.match.statement: hit for hit in reversed(hits)}.values())[::-1]
        chains = self._with_successions(hits)
        names = question.proper_terms
        about_a_stranger = bool(names) and not any(chain.covered & names for chain in chains)
        floor = self.floor.closeness(question.query.scale) + _DOUBT * about_a_stranger
        return _best_first(
            [
                chain
                for chain, hit in zip(chains, hits, strict=True)
                if self._is_relevant(chain, hit, floor) and self._is_on_topic(chain)
                if question.looks_back or not hit.fact.has_ended(reader.now)
            ]
        )

    async def all(self, searched: Sequence[Hit]) -> list[Chain]:
        """Return single facts and longer chains, best first."""
        found = frontier = await self.singles(searched)
        for _ in range(_MAX_LENGTH - 1):
            open_ended = [chain for chain in frontier if self._can_go_on(chain)][:_BEAM]
            beam = (chain for chain in open_ended if chain.score >= frontier[0].score - _BEAM_MARGIN)
            extensions = await asyncio.gather(*map(self._extended, beam))
            frontier = _best_first([longer for chains in extensions for longer in chains])
            found = found + frontier
        return _best_first(found)

    def _with_successions(self, hits: Sequence[Hit]) -> list[Chain]:
        """Return a chain for each hit. A fact answers whatever the facts that it replaced would answer."""
        own = {
            hit.match.statement: self._chain(
                (hit.fact,), self.question.covered_by(hit.fact), hit.match.vector
            )
            for hit in hits
        }
        chains = dict(own)
        for hit in hits:
            if hit.match.newest is not None and (key := hit.match.newest.statement) in own:
                older, newer = own[hit.match.statement], chains[key]
                closeness = max(older.closeness, newer.closeness)
                chains[key] = self._chain(newer.facts, older.covered | newer.covered, newer.vector, closeness)
                # A word that only the older has may ask for just that one, or show the link to be wrong.
                if not self.question.looks_back and older.covered <= own[key].covered:
                    chains[hit.match.statement] = replace(older, score=older.score - _OUTDATED_COST)
        return list(chains.values())

    def _is_relevant(self, single: Chain, hit: Hit, floor: float) -> bool:
        if Claim.GUARANTEED < hit.match.claim <= Claim.RELEVANT or hit.match.is_literal:
            return True
        floor += 0 if single.covered or hit.fact.approved else _DOUBT
        return single.closeness >= floor or self.question.coverage(single.covered) > 0.5

    def _is_on_topic(self, single: Chain) -> bool:
        """A follow-up about one person is not answered with the same words about another."""
        about, (fact,) = self.question.about, single.facts
        if about is None or about.uuid in fact.endpoint_uuids or content_terms(about.name) <= single.covered:
            return True
        return fact.approved and any(entity.uuid in fact.endpoint_uuids for entity in self.question.named)

    def _can_go_on(self, chain: Chain) -> bool:
        anchored = not self.question.named or bool(chain.covered & self.question.name_terms)
        return anchored and chain.covered != self.question.terms and bool(self._bridges(chain))

    def _bridges(self, chain: Chain) -> list[EntityRef]:
        """Return the entities that the last fact led to."""
        known = {entity.uuid for entity in self.question.named}
        known.update(uuid for fact in chain.facts[:-1] for uuid in fact.endpoint_uuids)
        last = chain.facts[-1]
        return [
            end for end in dict.fromkeys((last.source_entity, last.target_entity)) if end.uuid not in known
        ]

    async def _extended(self, chain: Chain) -> list[Chain]:
        """Asks what is left of the question about the entities that the chain has reached."""
        question, bridges = self.question, self._bridges(chain)
        rest = [word for word in question.text.split() if not content_terms(word) & chain.covered]
        wording = wording_of(" ".join([*(end.name for end in bridges), *rest]), self.reader.now)
        # What the chain already says is taken out of the question's vector, which spares embedding the rest.
        said = _unit(chain.vector)
        left = _unit(question.query.vector - _SAID_SHARE * float(said @ question.query.vector) * said)
        query, touching = Query.of(wording, left, question.query.scale), [end.uuid for end in bridges]
        hits = await self.reader.nearest(
            query, 2 * _BRANCHES, touching=touching, any_time=question.looks_back
        )
        said_already = {fact.statement_uuid for fact in chain.facts}
        fresh = [hit for hit in hits if hit.fact.statement_uuid not in said_already]
        longer = []
        for hit in [hit for hit in fresh if question.looks_back or hit.match.newest is None][:_BRANCHES]:
            covered = chain.covered | question.covered_by(hit.fact)
            # More text dilutes a cosine, which says nothing against a fact that has a missing word.
            least = chain.closeness if covered > chain.covered else -1.0
            extension = self._chain((*chain.facts, hit.fact), covered, chain.vector + hit.match.vector, least)
            longer.append(replace(extension, gained=chain.gained and extension.score > chain.score))
        return longer

    def _chain(
        self, facts: tuple[Fact, ...], covered: frozenset[str], vector: Vector, least: float = -1
    ) -> Chain:
        query = self.question.query
        closeness = max(least, query.scale.closeness(float(_unit(vector) @ query.vector)))
        score = closeness + _COVERAGE_WEIGHT * self.question.coverage(covered) - _HOP_COST * (len(facts) - 1)
        return Chain(facts, covered, vector, closeness, score)


def _unit(vector: Vector) -> Vector:
    return np.asarray(unit_rows(vector[np.newaxis])[0])


def _best_first(chains: Sequence[Chain]) -> list[Chain]:
    """Sort the chains, and drop those that repeat the same facts in another order."""
    distinct: dict[frozenset[str], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        distinct.setdefault(chain.uuids, chain)
    return list(distinct.values())
