"""Link F1: how well extracted pairs of names agree with those of Text2KGBench's WebNLG triples."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

type Pair = tuple[str, str]
type _Name = frozenset[str]

_IGNORED_WORDS = frozenset({"the", "a", "an", "of", "and"})
_MIN_OVERLAP = 0.5


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    text: str
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of distinct pairs. Adding scores pools them."""

    extracted: int = 0
    correct: int = 0
    expected: int = 0
    found: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.extracted + other.extracted,
            self.correct + other.correct,
            self.expected + other.expected,
            self.found + other.found,
        )

    @property
    def precision(self) -> float:
        return self.correct / self.extracted if self.extracted else 0.0

    @property
    def recall(self) -> float:
        return self.found / self.expected if self.expected else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def load_examples(folder: Path) -> list[Example]:
    """Reads every `*.jsonl` ground-truth file in the folder."""
    rows = (
        json.loads(line)
        for path in sorted(folder.glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").split("\n")
        if line.strip()
    )
    return [
        Example(row["id"], row["sent"], tuple((triple["sub"], triple["obj"]) for triple in row["triples"]))
        for row in rows
    ]


def name_words(name: str) -> _Name:
    """A name's words, without bracketed parts, accents, case, underscores and the commonest words."""
    decomposed = unicodedata.normalize("NFKD", re.sub(r"\([^)]*\)", " ", name))
    plain = "".join(char for char in decomposed if not unicodedata.combining(char))
    return frozenset(re.findall(r"[^\W_]+", plain.lower())) - _IGNORED_WORDS


def score_links(extracted: Iterable[Pair], expected: Iterable[Pair]) -> Score:
    """Scores one sentence. Direction and relation names do not count."""
    ours, theirs = _distinct(extracted), _distinct(expected)
    return Score(
        extracted=len(ours),
        correct=sum(any(_same_pair(pair, other) for other in theirs) for pair in ours),
        expected=len(theirs),
        found=sum(any(_same_pair(pair, other) for other in ours) for pair in theirs),
    )


def _distinct(pairs: Iterable[Pair]) -> list[tuple[_Name, _Name]]:
    names = ((name_words(source), name_words(target)) for source, target in pairs)
    return list({frozenset(pair): pair for pair in names}.values())


def _same_name(first: _Name, second: _Name) -> bool:
    return bool(first) and len(first & second) >= _MIN_OVERLAP * len(first | second)


def _same_pair(pair: tuple[_Name, _Name], other: tuple[_Name, _Name]) -> bool:
    return any(_same_name(pair[0], one) and _same_name(pair[1], two) for one, two in (other, other[::-1]))
