"""Fits headed lists of lines into a number of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

# No line that fits is this sparse in practice, and counting a long one takes time.
_MAX_CHARS_PER_TOKEN = 24


class Counter(Protocol):
    def count(self, text: str) -> int: ...


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    lines: Sequence[str]  # The most wanted first.
    share: float = 1.0  # How much of the budget it may take before the later sections have had their turn.
    max_lines: int | None = None
    reversed: bool = False  # Shown last to first, as a conversation is.


@dataclass(frozen=True, slots=True)
class Part:
    """What a prompt holds of one section."""

    kept: list[int]  # Indexes into its lines, in the order shown.
    token_count: int


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    token_count: int
    parts: list[Part]


def fit(sections: Sequence[Section], budget: int, counter: Counter) -> Prompt:
    """A line is whole or absent, and one that is too long is passed over. Blocks while it counts."""
    fillers = [_Filler(section, counter) for section in sections]
    room = budget
    for filler in fillers:
        room -= filler.take(min(room, int(budget * filler.section.share)))
    for filler in fillers:
        room -= filler.take(room)
    while True:
        # A tokenizer may count the whole as more than its lines, so the whole decides.
        blocks = [filler.text() for filler in fillers]
        text = "".join(blocks)
        if (total := counter.count(text) if text else 0) <= budget:
            counts = [total if block == text else counter.count(block) for block in blocks]
            return Prompt(text, total, [Part(f.shown(), n) for f, n in zip(fillers, counts, strict=True)])
        least_wanted = next(filler for filler in reversed(fillers) if filler.kept)
        least_wanted.kept.remove(max(least_wanted.kept))


class _Filler:
    def __init__(self, section: Section, counter: Counter) -> None:
        self.section = section
        self.kept: set[int] = set()
        self._counter = counter
        self._costs: dict[int, int] = {}

    def take(self, room: int) -> int:
        """Adds the lines that fit, and returns their cost."""
        heading = self._counter.count(f"{self.section.heading}\n") if self.section.lines else 0
        spent = 0
        for index, line in enumerate(self.section.lines):
            if len(self.kept) == self.section.max_lines:
                break
            if index in self.kept or len(line) > (room - spent) * _MAX_CHARS_PER_TOKEN:
                continue
            if index not in self._costs:
                self._costs[index] = self._counter.count(f"- {line}\n")
            cost = self._costs[index] + (0 if self.kept else heading)
            if spent + cost <= room:
                self.kept.add(index)
                spent += cost
        return spent

    def shown(self) -> list[int]:
        return sorted(self.kept, reverse=self.section.reversed)

    def text(self) -> str:
        lines = "".join(f"- {self.section.lines[index]}\n" for index in self.shown())
        return f"{self.section.heading}\n{lines}" if lines else ""
