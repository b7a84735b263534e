"""This module chooses a query's rules among the rules. An approved fact either leads or is left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.domain.model.vectors import Vector
from app.providers.embedder import Embedder
from app.retrieval.matches import DEFAULT_RULE_PLACES, Claim, Match
from app.retrieval.pool import Values
from app.retrieval.rule_scores import RuleScores
from app.search.postings import Mask
from app.store.records import facts

type Indexes = NDArray[np.intp]

_READ_RULES = 16  # The text of this many is read, for its phrases and thresholds.
_READ_CHARS = 5_000
# A described situation seldom has a rule's words, so its floor is low. A short query is held to more.
_FLOOR, _FLOOR_OF_SHORT, _FLOOR_BESIDE_NAMED, _SHORT_WORDS = 0.17, 0.3, 0.42, 12
_MARGIN, _MARGIN_OF_SHORT = 0.2, 0.14
_FLOOR_OF_SPARE = 0.35
_SURE = 0.55  # A rule that scores this stays, however far the best one leads.
_TOPIC_MARGIN = 0.3
# In a look-up, a rule must be on the topic: the query without its names.
_TOPIC_KEYWORDS = 0.3
_TOPIC_FLOOR, _TOPIC_FLOOR_WITH_NAME = 0.42, 0.35
# An observation must not vanish from look-ups by being approved, so it needs no more than a note does.
_OBSERVED_ALLOWANCE = 0.14
# Taking the names out lowers the closeness of a rule that has them, and may raise that of the others.
_LEAST_LOSS_WITH_NAME, _MOST_GAIN = 0.1, 0.2
# A note that matches this much better than a rule has answered the look-up.
_ANSWERED_MARGIN = 0.2


@dataclass(frozen=True, slots=True)
class RuleSelection:
    scores: RuleScores
    eligible: Mask  # The rules that may be chosen by relevance.
    in_force: Mask
    embedder: Embedder
    limit: int

    async def choose(self, best_note: float) -> list[Match]:
        """Return the relevant rules: those in force first, and then the best.

        `best_note` is the strength of the best unapproved fact. It matters only in a plain look-up, and never
        to a rule that names an entity of the query.
        """
        scores = self.scores
        if not scores.words.topic.terms:
            return self._asked_for()
        # The rules for other accounts are no second best once the query's own account has one.
        eligible = self.eligible & ~scores.words.for_others if scores.words.addressed.any() else self.eligible
        if scores.words.is_look_up:
            chosen, total = await self._for_look_up(eligible, best_note)
        else:
            chosen, total = await self._for_situation(eligible)
        return [
            self.match(index, total[index], Claim.NAMED if scores.words.named[index] else Claim.RELEVANT)
            for place, index in enumerate(self._ordered(chosen, total).tolist())
            if place < DEFAULT_RULE_PLACES or total[index] >= _FLOOR_OF_SPARE
        ]

    def match(self, index: int, score: float, claim: Claim) -> Match:
        scores = self.scores
        return Match(
            scores.words.view,
            int(scores.words.rows[index]),
            float(scores.similarity[index]),
            float(score),
            claim,
        )

    def _asked_for(self) -> list[Match]:
        """Return a name's rules for a query that has no topic, or all rules if it asks for just those."""
        scores, asks = self.scores, self.scores.words.asked.asks_for_rules
        if scores.words.topic.had_names:
            wanted = scores.words.named
        else:  # Also a query of nothing but stop words or figures, which a rule must then hold.
            wanted = self.in_force if asks else scores.words.coverage(scores.query.terms) == 1
        total = scores.total(scores.closeness)
        chosen = self._ordered(np.flatnonzero(self.eligible & wanted), total)
        # A name alone asks for its other facts too.
        count = self.limit if asks else max(DEFAULT_RULE_PLACES, self.limit // 2)
        return [self.match(index, total[index], Claim.ASKED_FOR) for index in chosen[:count].tolist()]

    async def _for_look_up(self, eligible: Mask, best_note: float) -> tuple[Indexes, Values]:
        scores, named = self.scores, self.scores.words.named
        strength = scores.closeness + self._keyword_weight * scores.words.coverage(scores.query.terms)
        eligible = eligible & (named | (strength > best_note - _ANSWERED_MARGIN))
        if scores.words.topic.had_names:
            eligible &= ~scores.words.for_others
        floors = np.where(named, _TOPIC_FLOOR_WITH_NAME, _TOPIC_FLOOR)
        floors -= _OBSERVED_ALLOWANCE * scores.words.was_observed
        floors = floors - self._keyword_weight * scores.words.coverage(scores.words.topic.terms)
        closeness = scores.closeness
        if scores.words.topic.had_names:
            # Most look-ups have no rule that could be on their topic, which spares embedding that.
            eligible &= closeness + np.where(named, -_LEAST_LOSS_WITH_NAME, _MOST_GAIN) >= floors
            if eligible.any():
                closeness = scores.closeness_to((await self._embed([scores.words.topic.text]))[0])
        eligible &= closeness >= floors
        if not eligible.any():
            return np.flatnonzero(eligible), closeness
        total = scores.total(closeness)
        return np.flatnonzero(self._near_best(total, eligible, _MARGIN)), total

    async def _for_situation(self, eligible: Mask) -> tuple[Indexes, Values]:
        scores, named, parts = self.scores, self.scores.words.named, self.scores.query.parts
        topic_vector, *part_vectors = await self._embed(
            [scores.words.topic.text, *(parts if len(parts) > 1 else ())]
        )
        on_topic = scores.closeness_to(topic_vector)
        total = scores.total(on_topic, part_vectors)
        read = self._ordered(np.flatnonzero(eligible), total)[: max(_READ_RULES, self.limit)]
        seqs = scores.words.view.table.seqs[scores.words.rows[read]].tolist()
        texts = {fact.seq: fact.fact for fact in await facts.by_seq(scores.words.view.graph, seqs)}
        total[read] += [scores.of_text(texts.get(seq, "")[:_READ_CHARS]) for seq in seqs]
        eligible = np.isin(np.arange(len(total)), read)
        floor, margin = _FLOOR, _MARGIN
        if len(scores.words.asked.words) < _SHORT_WORDS and len(parts) == 1:
            margin = _MARGIN_OF_SHORT
            floor = _FLOOR_BESIDE_NAMED if (eligible & named).any() else _FLOOR_OF_SHORT
            # Of a name's rules, a short question wants those on its topic.
            eligible &= ~named | self._near_best(on_topic, eligible & named, _TOPIC_MARGIN)
        eligible &= total >= np.where(named, _FLOOR, floor)
        is_sure = eligible & (total >= _SURE) & (on_topic >= _TOPIC_FLOOR_WITH_NAME)
        return np.flatnonzero(is_sure | self._near_best(total, eligible, margin)), total

    def _near_best(self, values: Values, eligible: Mask, margin: float) -> Mask:
        """Return the rules near the best of their kind. A named or an ended rule sets no bar for others."""
        near = np.zeros(len(values), np.bool_)
        for kind in (self.scores.words.named & eligible, ~self.scores.words.named & eligible):
            near |= kind & (values >= values.max(where=kind & self.in_force, initial=-np.inf) - margin)
        return near

    def _ordered(self, indexes: Indexes, total: Values) -> Indexes:
        return indexes[np.lexsort((indexes, total[indexes], self.in_force[indexes]))[::-1]]

    async def _embed(self, texts: list[str]) -> list[Vector]:
        query = self.scores.query
        others = [text for text in texts if text != query.text]
        vectors = dict(zip(others, await self.embedder.embed_queries(others), strict=True)) if others else {}
        return [vectors.get(text, query.vector) for text in texts]

    @property
    def _keyword_weight(self) -> float:
        return _TOPIC_KEYWORDS if self.scores.query.scale.is_fluent else 3 * _TOPIC_KEYWORDS
