"""Chains of facts that answer a question together, found by a beam search from the best single facts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answers.question import Question, content_terms
from app.answers.reading import Reading
from app.domain.model.records import EntityRef, Fact
from app.providers.embedder import Embedder

_MAX_LENGTH = 3
_SEEDS = 20
_BEAM = 4
_BRANCHES = 4
_COVERAGE_WEIGHT = 0.5
# A further fact must add this much to the score to be worth following.
_HOP_COST = 0.03
_MAX_EMBEDDED_CHARS = 400
# Chains this far below the best of their length are not followed.
_BEAM_MARGIN = 0.25
# The floor rises for a fact with no word of the question, and again if memory knows none of its names.
_DOUBT = 0.12


@dataclass(frozen=True, slots=True)
class Chain:
    """Each fact shares an entity with the one before."""

    facts: tuple[Fact, ...]
    covered: frozenset[str]  # The question's terms that they have.
    similarity: float
    score: float
    gained: bool = True  # Whether each further fact brought it closer to the question.

    @property
    def uuids(self) -> frozenset[str]:
        return frozenset(fact.uuid for fact in self.facts)


@dataclass(frozen=True, slots=True)
class ChainSearch:
    reading: Reading
    question: Question
    embedder: Embedder
    min_similarity: float

    async def singles(self) -> list[Chain]:
        """The relevant facts, best first."""
        question, any_time = self.question, self.question.looks_back
        hits = await self.reading.facts(question.query, _SEEDS, any_time=any_time)
        if anchors := [entity.uuid for entity in ([question.about] if question.about else question.named)]:
            hits += await self.reading.facts(question.query, _SEEDS, touching=anchors, any_time=any_time)
        chains = [self._chain((hit.fact,), question.covered_by(hit.fact), hit.similarity) for hit in hits]
        names = question.proper_terms
        about_a_stranger = bool(names) and not any(chain.covered & names for chain in chains)
        floor = self.min_similarity + _DOUBT * about_a_stranger
        return _best_first([c for c in chains if self._is_relevant(c, floor) and self._is_on_topic(c)])

    async def all(self) -> list[Chain]:
        """Single facts and longer chains, best first."""
        found = frontier = await self.singles()
        for _ in range(_MAX_LENGTH - 1):
            open_ended = [chain for chain in frontier if self._can_go_on(chain)][:_BEAM]
            beam = (chain for chain in open_ended if chain.score >= frontier[0].score - _BEAM_MARGIN)
            extensions = await asyncio.gather(*map(self._extended, beam))
            frontier = _best_first([longer for chains in extensions for longer in chains])
            found = found + frontier
        return _best_first(found)

    def _is_relevant(self, single: Chain, floor: float) -> bool:
        floor += 0 if single.covered or single.facts[0].approved else _DOUBT
        return single.similarity >= floor or self.question.coverage(single.covered) > 0.5

    def _is_on_topic(self, single: Chain) -> bool:
        """A follow-up about one person is not answered with the same words about another."""
        about, (fact,) = self.question.about, single.facts
        if about is None or about.uuid in fact.end_uuids or content_terms(about.name) <= single.covered:
            return True
        return fact.approved and any(entity.uuid in fact.end_uuids for entity in self.question.named)

    def _can_go_on(self, chain: Chain) -> bool:
        anchored = not self.question.named or bool(chain.covered & self.question.name_terms)
        return anchored and chain.covered != self.question.terms and bool(self._bridges(chain))

    def _bridges(self, chain: Chain) -> list[EntityRef]:
        """The entities that the last fact led to."""
        known = {entity.uuid for entity in self.question.named}
        known.update(uuid for fact in chain.facts[:-1] for uuid in fact.end_uuids)
        last = chain.facts[-1]
        return [
            end for end in dict.fromkeys((last.source_entity, last.target_entity)) if end.uuid not in known
        ]

    async def _extended(self, chain: Chain) -> list[Chain]:
        """Asks what is left of the question about the entities that the chain has reached."""
        question, bridges = self.question, self._bridges(chain)
        rest = [word for word in question.text.split() if not content_terms(word) & chain.covered]
        query = await self.reading.retriever.analyse(" ".join([*(end.name for end in bridges), *rest]))
        touching = [end.uuid for end in bridges]
        hits = await self.reading.facts(query, 3 * _BRANCHES, touching=touching, any_time=question.looks_back)
        fresh = sorted((hit for hit in hits if hit.fact.uuid not in chain.uuids), key=lambda hit: -hit.score)
        longer = []
        for hit in fresh[:_BRANCHES]:
            facts = (*chain.facts, hit.fact)
            vector = await self.embedder.embed_query(" ".join(f.fact[:_MAX_EMBEDDED_CHARS] for f in facts))
            covered = chain.covered | question.covered_by(hit.fact)
            # More text dilutes a cosine, which says nothing against a fact that has a missing word.
            least = chain.similarity if covered > chain.covered else -1.0
            extension = self._chain(facts, covered, max(least, float(vector @ question.query.vector)))
            longer.append(replace(extension, gained=chain.gained and extension.score > chain.score))
        return longer

    def _chain(self, facts: tuple[Fact, ...], covered: frozenset[str], similarity: float) -> Chain:
        score = similarity + _COVERAGE_WEIGHT * self.question.coverage(covered) - _HOP_COST * (len(facts) - 1)
        return Chain(facts, covered, similarity, score)


def _best_first(chains: Sequence[Chain]) -> list[Chain]:
    """Without repeats of the same facts in another order."""
    distinct: dict[frozenset[str], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        distinct.setdefault(chain.uuids, chain)
    return list(distinct.values())
