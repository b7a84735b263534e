"""This module finds a query's rules in one group: the guaranteed ones, and those chosen by relevance."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from app.providers.embedder import Embedder
from app.retrieval.matches import Claim, Match
from app.retrieval.pool import Pool
from app.retrieval.query import phrases_of
from app.retrieval.ranking import best_answer
from app.retrieval.rule_scores import RuleScores
from app.retrieval.rule_selection import RuleSelection
from app.retrieval.rule_words import RuleWords
from app.retrieval.signals import among
from app.search.facts import Flag, name_id
from app.search.index import SearchIndex
from app.search.postings import Mask
from app.store.records import entities
from app.text.proper_names import runs_of
from app.text.terms import word_sequence


@dataclass(frozen=True, slots=True)
class RuleFinder:
    index: SearchIndex
    embedder: Embedder

    async def find(self, words: RuleWords, notes: Pool, *, limit: int, moment: datetime) -> list[Match]:
        """Return the matches among the approved facts that `words` holds. `notes` is of the same query."""
        scores = RuleScores(words, notes.query, notes.cosines)
        in_force, is_bound = words.in_force_at(moment), words.has(Flag.BOUND)
        applies = is_bound & await self._bound_to_query(scores) if is_bound.any() else is_bound
        guaranteed = in_force & (applies | words.has(Flag.PINNED))
        selection = RuleSelection(scores, (applies | ~is_bound) & ~guaranteed, in_force, self.embedder, limit)
        matches = await selection.choose(best_answer(notes))
        if guaranteed.any():
            total = scores.total(scores.closeness)
            matches += [
                selection.match(i, total[i], Claim.GUARANTEED) for i in np.flatnonzero(guaranteed).tolist()
            ]
        return matches

    async def _bound_to_query(self, scores: RuleScores) -> Mask:
        """Return which rules apply to a name that the query holds, or to an entity with that alias."""
        view = scores.words.view
        seqs = await self.index.entities_named(view.graph, map(name_id, phrases_of(scores.query.text)))
        aliases = (
            name
            for entity in await entities.by_seq(view.graph, seqs)
            for name in (entity.name, *entity.aliases)
        )
        return among(
            scores.words.rows,
            view.bound_to_any([*runs_of(scores.words.asked.words), *map(word_sequence, aliases)]),
        )
