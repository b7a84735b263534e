"""Checks on what a model says about stored entities and facts."""

import re
from collections.abc import Collection, Iterable, Sequence

from app.domain.records import Entity, Fact
from app.extraction.llm.grounding.lexicon import HEDGES
from app.extraction.llm.grounding.slots import qualifiers, slots_of
from app.extraction.llm.grounding.support import supports_gist
from app.extraction.llm.grounding.words import Word, is_negated, words_of
from app.extraction.sentences import sentence_spans

_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_GRAPH_LABELS = ("Entity", "Episodic", "Community", "Saga", "NodeSet")
_NUMBER_WORDS = frozenset(
    """zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
    seventy eighty ninety hundred thousand million billion half twice one $ € £ ¥ %""".split()  # noqa: SIM905
)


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


def may_repeat(text: str, end_names: Collection[str], fact: Fact) -> bool:
    """A repeat is stored only as evidence, so it must add no number, name, negation or hedge."""
    ours, theirs = words_of(text), words_of(fact.fact)
    known = {word.key for word in (*theirs, *words_of(" ".join(end_names)))}
    return (
        _numbers(ours) == _numbers(theirs)
        and is_negated(ours) == is_negated(theirs)
        and bool(_doubts(ours)) == bool(_doubts(theirs))
        and all(word.key in known for word in ours[1:] if word.is_capitalised)
    )


def grounded_summary(summary: str, statements: Sequence[str]) -> tuple[str, list[str]]:
    """The summary without the sentences that no single statement supports, and those sentences."""
    source_lines = {line for statement in statements for line in statement.splitlines()}
    if source_lines.issuperset(summary.splitlines()):
        return summary, []
    sources = [slots_of(words_of(source), {}) for statement in statements for source in _sentences(statement)]
    kept: list[str] = []
    refused: list[str] = []
    for sentence in _sentences(summary):
        gist = slots_of(words_of(sentence), {})
        (kept if any(supports_gist(source, gist) for source in sources) else refused).append(sentence)
    return "\n".join(kept), refused


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _significant(name: str) -> list[Word]:
    return [word for word in words_of(name) if word.is_content or word.text.isupper()]


def _numbers(words: Iterable[Word]) -> list[str]:
    return [word.key for word in words if word.is_number or word.key in _NUMBER_WORDS]


def _doubts(words: Sequence[Word]) -> set[str]:
    # Rules are reworded with and without "must".
    return qualifiers(slots_of(words, {}), HEDGES - {"must", "should", "or", "plan", "plans"}) - {"not"}


def _abbreviates(shorter: Sequence[Word], longer: Sequence[Word]) -> bool:
    if len(longer) > 1 and "".join(w.key for w in shorter).replace(".", "") == "".join(
        w.key[0] for w in longer
    ):
        return True
    clips = len(longer) > 1  # "Rob" may be Robert Lee, but "Java" is not JavaScript.
    return all(
        any(
            word.key == full.key or (clips and full.key.isalpha() and full.key.startswith(word.key))
            for full in longer
        )
        for word in shorter
    )
