"""These rules check what a model says about stored entities and facts."""

import re
from collections.abc import Collection, Iterable, Sequence

from app.domain.model.records import Entity, Fact
from app.extraction.llm.grounding.lexicon import HEDGES, NUMBER_WORDS
from app.extraction.llm.grounding.slots import qualifiers, slots_of
from app.extraction.llm.grounding.support import supports_gist
from app.extraction.llm.grounding.words import Word, is_negated, words_of
from app.text.sentences import sentences_of

_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_GRAPH_LABELS = ("Entity", "Episodic", "Community", "Saga", "NodeSet")


def usable_labels(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(label for label in labels if _LABEL.fullmatch(label) and label not in _GRAPH_LABELS)


def may_be_same(name: str, entity: Entity) -> bool:
    """One name must be a part, a clipping or the initials of the other, with the same numbers."""
    ours = _significant(name)
    for theirs in map(_significant, (entity.name, *entity.aliases)):
        shorter, longer = sorted((ours, theirs), key=lambda words: sum(len(word.key) for word in words))
        if shorter and _numbers(ours) == _numbers(theirs) and _abbreviates(shorter, longer):
            return True
    return False


def may_repeat(text: str, endpoint_names: Collection[str], fact: Fact) -> bool:
    """A repeat is stored only as evidence, so it must add no number, name, negation or hedge."""
    ours, theirs = words_of(text), words_of(fact.fact)
    known = {word.key for word in (*theirs, *words_of(" ".join(endpoint_names)))}
    return (
        _numbers(ours) == _numbers(theirs)
        and is_negated(ours) == is_negated(theirs)
        and _is_hedged(ours) == _is_hedged(theirs)
        and all(word.key in known for word in ours[1:] if word.is_capitalised)
    )


def grounded_summary(summary: str, statements: Sequence[str]) -> tuple[str, list[str]]:
    """The summary without the sentences that no single statement supports, and those sentences."""
    source_lines = {line for statement in statements for line in statement.splitlines()}
    if source_lines.issuperset(summary.splitlines()):
        return summary, []
    sources = [
        slots_of(words_of(source), {}) for statement in statements for source in sentences_of(statement)
    ]
    kept: list[str] = []
    refused: list[str] = []
    for sentence in sentences_of(summary):
        gist = slots_of(words_of(sentence), {})
        (kept if any(supports_gist(source, gist) for source in sources) else refused).append(sentence)
    return "\n".join(kept), refused


def _significant(name: str) -> list[Word]:
    return [word for word in words_of(name) if word.is_content or word.text.isupper()]


def _numbers(words: Iterable[Word]) -> list[str]:
    return [word.key for word in words if word.is_number or word.key in NUMBER_WORDS]


def _is_hedged(words: Sequence[Word]) -> bool:
    # Rules are reworded with and without "must".
    doubts = HEDGES - {"must", "should", "or", "plan", "plans"}
    return bool(qualifiers(slots_of(words, {}), doubts) - {"not"})


def _abbreviates(shorter: Sequence[Word], longer: Sequence[Word]) -> bool:
    initials = "".join(word.key[0] for word in longer)
    if len(longer) > 1 and "".join(word.key for word in shorter).replace(".", "") == initials:
        return True
    clips = len(longer) > 1  # "Rob" may be Robert Lee, but "Java" is not JavaScript.
    return all(
        any(
            word.key == full.key or (clips and full.key.isalpha() and full.key.startswith(word.key))
            for full in longer
        )
        for word in shorter
    )
