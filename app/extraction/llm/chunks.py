"""This module groups an episode's sentences into chunks that each fit one call. Offsets stay exact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.domain.model.records import Episode, Role
from app.extraction.blocks.block import Block, TextBlock
from app.extraction.blocks.wording import labelled

# How far back a pronoun or a short name may point.
LOOKBACK_CHARS = 400


@dataclass(frozen=True, slots=True)
class Passage:
    """A passage is one sentence for the model. `before` is what was said just ahead of it."""

    block: TextBlock
    before: str

    @property
    def start(self) -> int:
        return self.block.start

    @property
    def end(self) -> int:
        return self.block.end

    @property
    def text(self) -> str:
        return self.block.text

    @property
    def own_words(self) -> str:
        """Return the passage as the text of a fact, which has to say who "I" is."""
        return self.block.fact_text(self.text)

    def reworded(self, wording: str) -> str:
        """Return a model's wording as a fact's text. A person's turn needs no label once "I" is named."""
        context = self.block.context
        is_own_word = context.is_chat and context.role is not Role.ASSISTANT and not context.quoted
        return wording if is_own_word else self.block.fact_text(wording)


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str  # What the model reads.
    passages: tuple[Passage, ...]

    @property
    def start(self) -> int:
        return self.passages[0].start

    @property
    def end(self) -> int:
        return self.passages[-1].end

    @property
    def before(self) -> str:
        return self.passages[0].before


def split(blocks: Sequence[Block], earlier: Sequence[Episode], max_chars: int) -> list[Chunk]:
    """Return chunks of the sentences. Records, code and quoted words are left to the rules."""
    runs: list[list[Passage]] = []
    room = 0
    for passage in _passages(blocks, earlier):
        if not runs or len(passage.text) > room:
            runs.append([])
            room = max_chars
        runs[-1].append(passage)
        room -= len(passage.text) + 1
    return [Chunk(_text_of(run), tuple(run)) for run in runs]


def _passages(blocks: Sequence[Block], earlier: Sequence[Episode]) -> Iterator[Passage]:
    before = "".join(
        f"{turn.content[-LOOKBACK_CHARS:]}\n" for turn in earlier if turn.role is not Role.SYSTEM
    )
    for block in blocks:
        if isinstance(block, TextBlock) and not (block.is_code or block.context.quoted):
            # A pronoun can mean the document's subject however far back the title lies.
            subject = f"{block.context.subject}\n" if block.context.subject else ""
            yield Passage(block, subject + before[-LOOKBACK_CHARS:])
            before = f"{before[-LOOKBACK_CHARS:]}{block.text} "


def _text_of(passages: Sequence[Passage]) -> str:
    """Join the sentences, with a labelled line for each speaker or section."""
    lines: list[tuple[str, list[str]]] = []
    for passage in passages:
        label = passage.block.context.label()
        if not lines or lines[-1][0] != label:
            lines.append((label, []))
        lines[-1][1].append(passage.text)
    return "\n".join(labelled(label, " ".join(sentences)) for label, sentences in lines)
