"""This module adds the rule-based facts for whatever a model left out."""

from bisect import bisect_right
from collections.abc import Sequence

from app.domain.model.proposal import ProposedFact
from app.extraction.llm.chunks import Passage
from app.extraction.llm.grounding.judge import endpoint_keys
from app.extraction.llm.grounding.words import content_stems, words_of

_COVERED_SHARE = 0.6


def with_gaps_filled(
    kept: Sequence[ProposedFact], rule_facts: Sequence[ProposedFact], passages: Sequence[Passage]
) -> tuple[ProposedFact, ...]:
    """All facts in the order of the text, each once. A change of state is never left out."""
    ends = [passage.end for passage in passages]
    kept_by_passage: dict[int, list[ProposedFact]] = {}
    for fact in kept:
        kept_by_passage.setdefault(bisect_right(ends, fact.start), []).append(fact)

    def is_missing(fact: ProposedFact) -> bool:
        index = bisect_right(ends, fact.start)
        beside = kept_by_passage.get(index)
        if not beside or index == len(passages) or fact.start < passages[index].start:
            return True  # It comes from a passage that the model left out, or was never shown.
        if any(endpoint_keys(fact) == endpoint_keys(other) for other in beside):
            return False
        return not _covers(beside, passages[index])

    facts = dict.fromkeys([*kept, *filter(is_missing, rule_facts)])
    return tuple(sorted(facts, key=lambda fact: fact.start))


def _covers(facts: Sequence[ProposedFact], passage: Passage) -> bool:
    """Whether the facts hold all of the passage's names and numbers, and most of its other words."""
    words = words_of(passage.text)
    held = content_stems(words_of(" ".join(fact.text for fact in facts)))
    essential = content_stems(word for word in words if word.is_capitalised or word.is_number)
    said = content_stems(words)
    return essential <= held and len(said & held) >= _COVERED_SHARE * len(said)
