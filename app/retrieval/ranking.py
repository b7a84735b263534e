"""Scores a pool, and picks the facts to return."""

from dataclasses import dataclass

from app.domain.candidates import Candidate
from app.retrieval.pool import Pool


@dataclass(frozen=True, slots=True)
class Scored:
    candidate: Candidate
    score: float
    deserves_lead: bool  # Whether it is relevant enough to come first, if it is approved.


def rank(pool: Pool) -> list[Scored]:
    """Best first, without the irrelevant, and with one fact for each passage."""
    total = sum(pool.rarity.values()) or 1.0
    scored = []
    for candidate in pool.candidates:
        traits = candidate.traits
        own = sum(pool.rarity[term] for term in candidate.terms) / total
        around = (
            own
            if traits.place is None
            else sum(pool.rarity[t] for t in pool.place_terms[traits.place]) / total
        )
        named = traits.subject in pool.query.phrases
        score = candidate.similarity + 0.3 * own + 0.6 * around + 0.1 * named
        if candidate.similarity > 0.15 or own:
            scored.append(Scored(candidate, score, candidate.similarity + 0.4 * own >= 0.45))
    passages: dict[object, Scored] = {}
    for item in sorted(scored, key=lambda item: (-item.score, -item.candidate.traits.seq)):
        traits = item.candidate.traits
        passages.setdefault(
            traits.seq if traits.place is None else (traits.place, traits.text_digest, traits.approved), item
        )
    return list(passages.values())
